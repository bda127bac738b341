"""Profiling both sides in turns, until the samples tell which methods account for the change."""

import time
from collections.abc import Sequence
from functools import cache, cached_property
from statistics import fmean

from msgspec import structs

from benchwhy.analysis import costs
from benchwhy.builds import bytecode_reader
from benchwhy.changes.bytecode import BytecodeReader
from benchwhy.changes.file_changes import FileChanges
from benchwhy.harnesses.request import ExplainOptions, HarnessRequest
from benchwhy.jmh.driver.interface import call_nanos
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain import counting, graphs, locate, recorder
from benchwhy.jmh.explain.causes import change, empty_work, flame_graph, jit, suspects, target
from benchwhy.jmh.explain.causes.attribution import IsOwn, Pair
from benchwhy.jmh.explain.causes.change import ProfiledChange
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.suspects import Candidate, Ranking
from benchwhy.jmh.explain.causes.target import INTERIM_PAIRS
from benchwhy.jmh.explain.changed_methods import ChangedMethods
from benchwhy.jmh.explain.profiled_pairs import ProfiledPairs
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jmh.sampling import heaps, profiled_plans, stored_plans
from benchwhy.jmh.sampling.plans import PairPlan
from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Frame
from benchwhy.model.case import Case
from benchwhy.model.errors import UserError
from benchwhy.model.findings import Explanation, Suspect
from benchwhy.model.metrics import MEMORY, RETAINED, TIME, Comparison
from benchwhy.model.names import without_package
from benchwhy.model.plan import Plan
from benchwhy.profiler import install, recording
from benchwhy.profiler.convert import Converter
from benchwhy.system import console
from benchwhy.system.download import UnreachableError

# No further pair is begun that would end later. The rest of two minutes is for reading the recordings.
_SECONDS = 90
# An interval needs two pairs. Without a verdict, more must first show that there is a change.
_FEWEST_PAIRS = 2
_FEWEST_WITHOUT_VERDICT = INTERIM_PAIRS[1]
_WELL_EXPLAINED = 0.7
# The start of a declared measurement is enough to explain a change of this size, or one in bytes.
_LARGE_CHANGE = 0.25


def add(case: Case, jmh_case: JmhCase, files: FileChanges, request: HarnessRequest, options: ExplainOptions) -> None:
    """Profile both sides of a case that has a plan, and add the explanation to it."""
    if case.evidence.plan is None:
        return
    converter = Converter(install.obtain(request.project), jmh_case.launches[-1].jmh.jdk)
    plan = _plan(case.evidence.plan, jmh_case, request, options)
    with recorder.start(converter, jmh_case.launches) as recordings:
        profile = _DifferentialProfile(case, jmh_case, ProfiledPairs(jmh_case, plan, recordings), files, request)
        explanation, breakdowns = profile.explain(options)
    case.diagnosis.explanation = explanation
    sides = [
        [stack._replace(weight=stack.weight / len(breakdowns)) for pair in breakdowns for stack in pair[side].stacks]
        for side in (0, 1)
    ]
    written = graphs.write(sides, converter, options.folder, without_package(case.spec.benchmark))
    explanation.files = {role: file.relative_to(options.root).as_posix() for role, file in written.items()}
    # Where no change in another metric was found, the stacks are those of time.
    is_of_metric = explanation.metric == TIME or explanation.amount is not None
    case.diagnosis.flame_graph = flame_graph.frames(*sides) if is_of_metric else []
    wall = [sample for each in profile.pairs.stacks(1) for sample in each.wall]
    nanos = max(
        fmean(map(costs.nanos_per_operation, side))
        for side in zip(*(pair.forks for pair in profile.pairs.trials), strict=True)
    )
    add_warnings(case, jmh_case.launches[-1], wall, nanos)
    if explanation.suspects:
        case.evidence.notices += jit.notices(len(profile.pairs))
        case.evidence.notices += jit.without_c2(fork.log for pair in profile.pairs.read() for fork in pair)
    if options.alone:
        case.evidence.plan = stored_plans.stored(plan)
        case.evidence.trials = profile.pairs.trials
        flags = heaps.jvm_flags(profile.pairs.jmh_case.launches, plan.heap)
        case.evidence.jvm_flags = list(map(recorder.stored_flags, flags))


def add_warnings(case: Case, launch: Launch, wall: Sequence[stacks.Sample], nanos_per_operation: float) -> None:
    """Add the warnings that a case lacks on measuring nothing, and on what its JDK cannot show."""
    warnings = [
        *empty_work.notices(wall, call_nanos(launch, nanos_per_operation)),
        *recording.blind_spots(launch.jmh.jdk),
    ]
    known = {each.code for each in case.evidence.notices}
    case.evidence.notices += [each for each in warnings if each.code not in known]


def reader_of(request: HarnessRequest, jmh_case: JmhCase) -> BytecodeReader | None:
    """Return the reader of bytecode, without which suspects are named but not found in the source."""
    try:
        return bytecode_reader.obtain(request.project, jmh_case.launches[-1].jmh.jdk)
    except UnreachableError as error:
        console.say("The suspects will have no file or line. {error}", error=error)
        return None


def _plan(plan: Plan, jmh_case: JmhCase, request: HarnessRequest, options: ExplainOptions) -> PairPlan:
    size = options.verdict.change if options.verdict else None
    is_of_memory = (options.verdict.metric if options.verdict else options.metric) in MEMORY
    cut = is_of_memory or bool(size and abs(size.estimate) >= _LARGE_CHANGE)
    return profiled_plans.for_explanation(stored_plans.loaded(plan), jmh_case.launches[-1], request.measuring, cut=cut)


class _DifferentialProfile:
    """The profiles of a case's two sides, and what is known of their builds."""

    def __init__(
        self, case: Case, jmh_case: JmhCase, pairs: ProfiledPairs, files: FileChanges, request: HarnessRequest
    ) -> None:
        self._case = case
        self._jmh_case = jmh_case
        self.pairs = pairs
        self._files = files
        self._request = request
        self._builds = [launch.jmh for launch in jmh_case.launches]
        self._sources = list(map(SourceIndex, self._builds))

    def explain(self, options: ExplainOptions) -> tuple[Explanation, list[Pair]]:
        """Profile the given number of pairs, or as many as it takes and time allows."""
        start = time.monotonic()
        spent = self._case.evidence.pilot_seconds if options.alone else 0
        metric, ranking = self._profile(options, deadline=start + _SECONDS - spent)
        is_in_doubt = metric is None
        if is_in_doubt:
            metric = target.likely(self._case, self.pairs.trials, options.metric)
            ranking = self._rank(metric) if metric else None
        edits = self._edits if metric else Edits()
        explanation, breakdowns = change.explain(self._change(edits), metric, ranking, self._located)
        if is_in_doubt:
            explanation.suspects = [structs.replace(suspect, doubtful=True) for suspect in explanation.suspects]
        explanation.metric = options.metric or explanation.metric
        explanation.seconds = time.monotonic() - start
        return explanation, breakdowns

    def _profile(self, options: ExplainOptions, deadline: float) -> tuple[Comparison | None, Ranking | None]:
        """Record pairs until they explain a change. Return the metric that changed beyond doubt, and its ranking."""
        metric = options.verdict
        if metric:
            self._focus(metric.metric)
        elif options.metric == RETAINED:
            # A tail is not traced yet, since that would distort the change that the pairs have still to show.
            self._focus(RETAINED)
        looks = [options.pairs] if options.pairs else INTERIM_PAIRS
        ranking = None
        for wanted in looks:
            fewest = _FEWEST_PAIRS if metric else _FEWEST_WITHOUT_VERDICT
            self._record_pairs(wanted, minimum=options.pairs or fewest, deadline=deadline)
            is_last = wanted == looks[-1] or not self._has_time(deadline)
            if metric is None:
                metric = target.changed(self._case, self.pairs.trials, options.metric, is_last=is_last)
                if metric:
                    self._focus(metric.metric)
                self._record_pairs(looks[0], minimum=options.pairs or _FEWEST_PAIRS, deadline=deadline)
                if metric and metric.metric == RETAINED:
                    # That may rest on a control's one probe of the heap, which the pairs have now repeated.
                    metric = target.changed(self._case, self.pairs.trials, options.metric, is_last=is_last)
            ranking = self._rank(metric) if metric else None
            if self._is_enough(ranking) or (is_last and (metric or len(self.pairs) >= _FEWEST_WITHOUT_VERDICT)):
                break
        return metric, ranking

    def _focus(self, metric: str) -> None:
        if metric == RETAINED and min(jmh.jdk.major for jmh in self._builds) < 11:
            raise UserError("Explaining retained heap needs JDK 11 or later.")
        self.pairs.focus(metric)

    def _has_time(self, deadline: float) -> bool:
        return time.monotonic() + self.pairs.trials[-1].seconds < deadline

    def _record_pairs(self, wanted: int, *, minimum: int, deadline: float) -> None:
        """Record up to so many pairs in all. Those beyond the minimum must end before the deadline."""
        while len(self.pairs) < wanted and (len(self.pairs) < minimum or self._has_time(deadline)):
            self.pairs.add()
            name = without_package(self._case.spec.benchmark)
            console.say("Explaining {name}: pair {count}", name=name, count=len(self.pairs.trials))

    def _is_enough(self, ranking: Ranking | None) -> bool:
        found = [candidate.suspect for candidate in ranking.candidates] if ranking else []
        is_most = sum(suspect.share for suspect in found if not suspect.doubtful) >= _WELL_EXPLAINED
        return bool(found) and not found[0].doubtful and (is_most or len(self.pairs) >= INTERIM_PAIRS[1])

    def _rank(self, metric: Comparison) -> Ranking | None:
        return change.rank(self._change(self._edits), metric)

    def _change(self, edits: Edits) -> ProfiledChange:
        flags = [launch.user_flags for launch in self._jmh_case.launches]
        return ProfiledChange(self.pairs.trials, self.pairs.read(), flags, edits, self._is_own(edits))

    def _is_own(self, edits: Edits) -> IsOwn:
        """Return the test for the frames that may be blamed: the project's, and a library's that changed."""
        edited = {*edits.methods, *edits.new_names}

        @cache
        def is_own(frame: Frame) -> bool:
            return any(side.is_own(frame) for side in self._sources) or stacks.method_of(frame.name) in edited

        return is_own

    @cached_property
    def _methods(self) -> ChangedMethods | None:
        reader = reader_of(self._request, self._jmh_case)
        frames = [self.pairs.frames(side) for side in (0, 1)]
        return ChangedMethods(self._builds, self._files, self._sources, frames, reader) if reader else None

    @cached_property
    def _edits(self) -> Edits:
        if self._methods is None:
            return Edits()
        signatures = [self._methods.signatures(side) for side in (0, 1)]
        counted, notices = counting.on_both_sides(self._jmh_case, signatures, self._request.project)
        self._case.evidence.notices += notices
        calls = [side.calls for side in counted] or None
        ran = {name for side in counted for name in side.ran}
        head = self._jmh_case.launches[-1]
        arguments = [*head.params.values(), *head.user_flags]
        return self._methods.edits(calls, ran, arguments, is_same_jvm=self._jmh_case.has_same_jvm)

    def _located(self, candidates: Sequence[Candidate]) -> list[Suspect]:
        if self._methods is None:
            return suspects.without_places(candidates)
        return locate.suspects(locate.sources_of(self._builds, self._methods.sides, self._edits.methods), candidates)
