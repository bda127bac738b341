"""Explaining why one build's score varies."""

from collections.abc import Sequence
from functools import cache, partial
from statistics import fmean

from msgspec import structs

from benchwhy.changes.file_changes import FileChanges, SideFiles
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.explain import explanation, locate, many_forks, recorder
from benchwhy.jmh.explain.causes import contrasts, jit, suspects
from benchwhy.jmh.explain.causes.contrasts import WatchedBuild
from benchwhy.jmh.explain.causes.recorded import WatchedFork
from benchwhy.jmh.explain.causes.suspects import Candidate
from benchwhy.jmh.explain.changed_methods import ChangedMethods
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jmh.sampling import heaps, plans, profiled_plans, stored_plans
from benchwhy.jmh.sampling.plans import Lockstep
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.model.case import Case
from benchwhy.model.evidence import Evidence
from benchwhy.model.findings import Suspect
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import Gate
from benchwhy.profiler import install
from benchwhy.profiler.convert import Converter


def add(case: Case, jmh_case: JmhCase, files: SideFiles, request: HarnessRequest, forks: int | None) -> None:
    """Run forks of a case that has one side, and add what makes them differ to it."""
    [launch] = jmh_case.launches
    observed = _compare_with_itself(case, jmh_case, request)
    if case.evidence.failure or observed.plan is None:
        return
    compared = stored_plans.loaded(observed.plan)
    plan = profiled_plans.for_instability(compared, observed.constraints, launch, request.measuring)
    with recorder.start(Converter(install.obtain(request.project), launch.jmh.jdk), [launch]) as recordings:
        logging = jmh_case.with_launches(recordings.logging)
        timed = plans.for_percentiles(compared)
        in_turns = timed if isinstance(timed, Lockstep) and not plans.has_own_durations(timed) else None
        watched, turns = many_forks.watch(logging, plan, in_turns, recordings, forks)
        recordings.read()
        sources = SourceIndex(launch.jmh)
        build = WatchedBuild(watched, turns, launch.user_flags, cache(sources.is_own))
        located = partial(_located, jmh_case, files, request, sources, watched)
        case.diagnosis.instability = contrasts.explain(build, located)
        if case.diagnosis.instability.forks:
            case.evidence.notices += jit.without_c2(fork.log for fork in watched)
    case.evidence.plan = stored_plans.stored(plan)
    case.evidence.trials = [ForkPair([fork.whole], fork.seconds) for fork in watched]
    case.evidence.jvm_flags = list(map(recorder.stored_flags, heaps.jvm_flags(logging.launches, plan.heap)))
    wall = [sample for fork in watched for sample in fork.wall]
    explanation.add_warnings(case, launch, wall, fmean(case.diagnosis.instability.nanos))


def _compare_with_itself(case: Case, jmh_case: JmhCase, request: HarnessRequest) -> Evidence:
    """Plan the build against itself. That gives a comparison's heap and warm-up, and shows if forks can take turns."""
    evidence = case.evidence
    observed = Evidence(notices=evidence.notices)
    twice = structs.replace(case, spec=structs.replace(case.spec, sides=case.spec.sides * 2), evidence=observed)
    ForkSampler(twice, JmhCase(jmh_case.launches * 2, jmh_case.logs * 2), request.measuring, Gate()).add_pair()
    evidence.threads = observed.threads
    evidence.unit_nanos = observed.unit_nanos
    evidence.pilot_seconds = observed.pilot_seconds
    evidence.declared_seconds = observed.declared_seconds
    evidence.failure = observed.failure or observed.base_failure
    evidence.hang = observed.hang
    return observed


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
    methods = ChangedMethods(builds, FileChanges(files, files), [sources] * 2, [frames] * 2, reader)
    located = locate.suspects(locate.sources_of(builds, methods.sides, set()), candidates)
    return [structs.replace(suspect, touched=None) for suspect in located]
