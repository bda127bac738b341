"""Explaining why one build's score varies."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean

import numpy as np
from msgspec import structs

from benchwhy.analysis import costs, noise
from benchwhy.changes.file_changes import SideFiles
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.explain import explanation, locate, many_forks, recorder
from benchwhy.jmh.explain.causes import attribution, fork_decisions, instability, jit
from benchwhy.jmh.explain.causes.attribution import CostBreakdown, IsOwn
from benchwhy.jmh.explain.causes.suspects import Candidate
from benchwhy.jmh.explain.changed_methods import ChangedMethods
from benchwhy.jmh.explain.many_forks import WatchedFork
from benchwhy.jmh.explain.recorder import Recorder
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jmh.sampling import iterations
from benchwhy.jmh.sampling.fork_pair import JmhCase
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.model.case import Case
from benchwhy.model.findings import Contrast, Instability, Suspect
from benchwhy.model.measurements import ForkPair, ForkResult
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
        case.diagnosis.instability = _Analysis(jmh_case, files, request, watched).result(turns, recordings)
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


class _Analysis:
    """The comparison of the slow with the fast, among forks and among each fork's moments."""

    def __init__(
        self, jmh_case: JmhCase, files: SideFiles, request: HarnessRequest, forks: Sequence[WatchedFork]
    ) -> None:
        self._jmh_case, self._files, self._request, self._forks = jmh_case, files, request, forks
        self._sources = SourceIndex(jmh_case.launches[0].jmh)
        self._is_own: IsOwn = cache(self._sources.is_own)

    def result(self, turns: ForkPair | None, recordings: Recorder) -> Instability:
        timed = turns or ForkPair([fork.whole for fork in self._forks], 0)
        logs, series = costs.log_costs(timed), np.array(costs.influences(timed))
        # What all forks feel in the same round of turns is the machine's, and cancels.
        error = math.sqrt(fmean(map(noise.sampling_variance, series - series.mean(axis=0) if turns else series)))
        speeds, scatter = instability.speeds(logs, error), instability.scatter([fork.moments for fork in self._forks])
        found = Instability(list(map(math.exp, logs)), speeds.kind, speeds.variation, scatter, turns is not None)
        if speeds.slow:
            found.forks = self._between_forks(speeds, found, recordings)
        if scatter >= instability.LEAST_SCATTER:
            found.moments = self._between_moments()
        return found

    def _between_forks(self, speeds: instability.Speeds, found: Instability, recordings: Recorder) -> Contrast:
        groups = [[(self._forks[index], found.nanos[index]) for index in side] for side in (speeds.fast, speeds.slow)]
        fast, slow = (
            [
                attribution.of_time(fork.wall, fork.alloc, _parts(fork.whole, nanos), fork.allocated, self._is_own)
                for fork, nanos in side
            ]
            for side in groups
        )
        decisions = [
            [
                fork_decisions.of_fork(
                    fork.wall,
                    fork.alloc,
                    fork.allocated,
                    recordings.log(fork.recordings[0].pid, fork.wall),
                    self._is_own,
                )
                for fork, _ in side
            ]
            for side in groups
        ]
        findings, pairs = (
            jit.differing(decisions, self._jmh_case.launches[0].user_flags, slow=1),
            instability.paired(fast, slow),
        )
        culprits, change = (
            instability.culprits(pairs, findings, is_machine_cancelled=found.lockstep),
            instability.change(pairs),
        )
        quick, lagging = ([moment for fork, _ in side for moment in fork.moments] for side in groups)
        collecting, preempted = instability.pauses(quick, lagging, change)
        return Contrast(
            len(fast), len(slow), change, self._located(culprits), collecting, 0 if found.lockstep else preempted
        )

    def _between_moments(self) -> Contrast:
        pairs, quick, lagging = [], list[ForkResult](), list[ForkResult]()
        for fork in self._forks:
            fast, slow = instability.extremes(fork.moments)
            quick += [fork.moments[index] for index in fast]
            lagging += [fork.moments[index] for index in slow]
            pairs.append((self._moments(fork, fast), self._moments(fork, slow)))
        culprits, change = instability.culprits(pairs, [], is_machine_cancelled=False), instability.change(pairs)
        return Contrast(
            len(quick), len(lagging), change, self._located(culprits), *instability.pauses(quick, lagging, change)
        )

    def _moments(self, fork: WatchedFork, indexes: Sequence[int]) -> CostBreakdown:
        moments = ((fork.recordings[index], fork.moments[index]) for index in indexes)
        return attribution.merged(
            [
                attribution.of_time(each.wall, each.alloc, costs.parts(moment), fork.allocated, self._is_own)
                for each, moment in moments
            ]
        )

    def _located(self, candidates: Sequence[Candidate]) -> list[Suspect]:
        reader = explanation.reader_of(self._request, self._jmh_case) if candidates else None
        if reader is None:
            return [candidate.suspect for candidate in candidates]
        names = {candidate.method for candidate in candidates}
        frames = {
            frame for fork in self._forks for sample in fork.wall for frame in sample.frames if frame.name in names
        }
        builds = [self._jmh_case.launches[0].jmh] * 2
        methods = ChangedMethods(builds, [self._files] * 2, [self._sources] * 2, [frames] * 2, reader)
        return [
            structs.replace(suspect, touched=None)
            for suspect in locate.suspects(candidates, methods.sides, set(), builds)
        ]


def _parts(fork: ForkResult, nanos: float) -> list[float]:
    parts = costs.parts(fork)
    return [nanos * part / sum(parts) for part in parts]
