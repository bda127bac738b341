"""Explaining why one build's score varies."""

from collections.abc import Sequence
from functools import cache, partial
from statistics import fmean

from msgspec import structs

from benchwhy.changes.file_changes import SideFiles
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.explain import explanation, locate, many_forks, recorder
from benchwhy.jmh.explain.causes import contrasts, suspects
from benchwhy.jmh.explain.causes.contrasts import WatchedBuild
from benchwhy.jmh.explain.causes.recorded import WatchedFork
from benchwhy.jmh.explain.causes.suspects import Candidate
from benchwhy.jmh.explain.changed_methods import ChangedMethods
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jmh.sampling import iterations
from benchwhy.jmh.sampling.fork_pair import JmhCase
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.model.case import Case
from benchwhy.model.findings import Suspect
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import Gate
from benchwhy.model.plan import Plan
from benchwhy.profiler import install
from benchwhy.profiler.convert import Converter

_MOMENTS = 8
_MEASURE_SECONDS = 1.2
# These reasons to keep the declared iterations do not hold for a fork by itself. Long ones would hide its slow moments.
_ABOUT_TWO_SIDES = {"notices-freeze", "cannot-share", "memory"}


def add(case: Case, jmh_case: JmhCase, files: SideFiles, request: HarnessRequest, forks: int | None) -> None:
    """Run forks of a case that has one side, and add what makes them differ to it."""
    [launch], compared = jmh_case.launches, _plan_as_comparison(case, jmh_case, request)
    if compared is None:
        return
    plan = structs.replace(
        compared, schedule="forks", reason="one-side", warmup_operations=compared.warmup_operations[:1]
    )
    if not plan.own_durations or compared.reason in _ABOUT_TWO_SIDES:
        given = iterations.with_jmh_options(request.measuring, launch).measure_seconds
        seconds = given or max(_MEASURE_SECONDS, plan.least_seconds)
        plan = structs.replace(
            plan, turn_seconds=max(seconds / _MOMENTS, 0 if plan.own_durations else plan.turn_seconds), turns=_MOMENTS
        )
    with recorder.start(Converter(install.obtain(request.project), launch.jmh.jdk), [launch]) as recordings:
        logging = jmh_case.with_launches(recordings.logging)
        in_turns = compared if compared.schedule == "lockstep" and not compared.own_durations else None
        watched, turns = many_forks.watch(logging, plan, in_turns, recordings, forks)
        recordings.read()
        sources = SourceIndex(launch.jmh)
        build = WatchedBuild(watched, turns, launch.user_flags, cache(sources.is_own))
        located = partial(_located, jmh_case, files, request, sources, watched)
        case.diagnosis.instability = contrasts.explain(build, located)
    case.evidence.plan, case.evidence.trials = plan, [ForkPair([fork.whole], fork.seconds) for fork in watched]
    case.evidence.jvm_flags = list(map(recorder.stored_flags, logging.flags(plan.heap)))
    wall = [sample for fork in watched for sample in fork.wall]
    explanation.add_warnings(case, launch, wall, fmean(case.diagnosis.instability.nanos))


def _plan_as_comparison(case: Case, jmh_case: JmhCase, request: HarnessRequest) -> Plan | None:
    """Plan the build against itself. That gives a comparison's heap and warm-up, and shows if forks can take turns."""
    evidence = case.evidence
    observed = structs.replace(evidence)
    twice = structs.replace(case, spec=structs.replace(case.spec, sides=case.spec.sides * 2), evidence=observed)
    ForkSampler(twice, JmhCase(jmh_case.launches * 2, jmh_case.logs * 2), request.measuring, Gate()).add_pair()
    evidence.threads = observed.threads
    evidence.unit_nanos = observed.unit_nanos
    evidence.pilot_seconds = observed.pilot_seconds
    evidence.declared_seconds = observed.declared_seconds
    evidence.failure = observed.failure or observed.base_failure
    evidence.hang = observed.hang
    return None if evidence.failure else observed.plan


def _located(
    jmh_case: JmhCase,
    files: SideFiles,
    request: HarnessRequest,
    sources: SourceIndex,
    forks: Sequence[WatchedFork],
    candidates: Sequence[Candidate],
) -> list[Suspect]:
    """Return the suspects with their places. The build stands for both sides, so none is touched or untouched."""
    reader = explanation.reader_of(request, jmh_case) if candidates else None
    if reader is None:
        return suspects.without_places(candidates)
    names = {candidate.method for candidate in candidates}
    frames = {frame for fork in forks for sample in fork.wall for frame in sample.frames if frame.name in names}
    builds = [jmh_case.launches[0].jmh] * 2
    methods = ChangedMethods(builds, [files] * 2, [sources] * 2, [frames] * 2, reader)
    located = locate.suspects(locate.sources_of(builds, methods.sides, set()), candidates)
    return [structs.replace(suspect, touched=None) for suspect in located]
