"""The order in which a suite is traced, so that what is left when the time ends is the least likely to matter."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import reduce
from itertools import count, islice

from msgspec import structs

from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach.analysis import Analysis
from benchwhy.jmh.reach.reached import Reached
from benchwhy.jmh.reach.trace_store import StoredTrace
from benchwhy.jmh.reach.tracer import Tracer
from benchwhy.model.case import CaseId
from benchwhy.model.reach import Rank, Reach
from benchwhy.system.clock import SYSTEM_CLOCK, OutOfTimeError

# A trace is better evidence than the code alone, so a case that is ruled out is still traced within this time.
_SECONDS_FOR_RULED_OUT = 60
# A method may refuse some of its parameter values.
_TRIES_PER_METHOD = 2


class Survey:
    """The tracing of one module's cases. `launches` has each case's, base first, in the order of preference."""

    def __init__(
        self, launches: Mapping[CaseId, Sequence[Launch]], analysis: Analysis, base: Tracer, head: Tracer
    ) -> None:
        self._launches = launches
        self._analysis = analysis
        self._base = base
        self._head = head
        self.traces: dict[CaseId, StoredTrace] = {}
        self._reached: dict[CaseId, Reached] = {}
        self._watched: set[CaseId] = set()
        # The following are by the name of a class or of a benchmark method.
        self._members: dict[str, list[CaseId]] = defaultdict(list)
        self._best: dict[str, Reach] = {}  # The reach of the traced case that ranks first.
        self._possible: dict[str, Reached] = {}  # What any of its cases could come to.
        self._traced_values: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for case in launches:
            for group in _groups(case):
                self._members[group].append(case)

    def run(self) -> dict[CaseId, Reached]:
        """Trace until the deadline, and return what each case comes to."""
        start = SYSTEM_CLOCK.now()
        with suppress(OutOfTimeError):
            for case, stored in self._base.stored(self._on_side(0, self._launches)):
                self._add(case, stored)
            self._base.announce(len(self._launches) - len(self.traces))
            self._trace_in_rounds()
            self._watch(one_per_method=True)
            self._trace(case for case in self._likely() if self._best_rank(case) <= Rank.SET_UP)
            self._trace(self._likely())
            self._watch(one_per_method=False)
            with suppress(OutOfTimeError), SYSTEM_CLOCK.within(start + _SECONDS_FOR_RULED_OUT - SYSTEM_CLOCK.now()):
                self._trace(self._untried())
            self._trace(self._likely())
            self._watch(one_per_method=False)
        return {case: self._reached.get(case) or self._without_trace(case) for case in self._launches}

    def _trace_in_rounds(self) -> None:
        """Trace each method and each parameter value of every class. The classes take ever longer turns."""
        for turn in count(1):
            by_class = defaultdict(list)
            for case in self._likely():
                by_class[_groups(case)[0]].append(case)
            cases = [
                case
                for name, likely in by_class.items()
                for case in islice(self._most_new(name, likely), None if self._runs_change(name) else turn)
            ]
            if not cases:
                return
            self._trace(cases)

    def _most_new(self, class_name: str, likely: Sequence[CaseId]) -> Iterator[CaseId]:
        """Yield the cases that bring their class an untried method or parameter value, those that bring most first."""
        members = self._members[class_name]
        failed = [case for case in members if case in self._base.failures]
        failures = Counter(case.benchmark for case in failed)
        tried = {trait for case in members if case in self.traces for trait in _traits(case)}
        tried |= {value for case in failed for value in case.params}
        tried |= {method for method, times in failures.items() if times >= _TRIES_PER_METHOD}
        while _traits(case := max(likely, key=lambda each: len(_traits(each) - tried))) - tried:
            tried |= _traits(case)
            yield case

    def _runs_change(self, group: str) -> bool:
        return group in self._best and self._best[group].rank <= Rank.SET_UP

    def _untried(self) -> list[CaseId]:
        return [case for case in self._launches if case not in self.traces and case not in self._base.failures]

    def _likely(self) -> list[CaseId]:
        """Return the untried cases that are not ruled out, by the rank of their method or else of their class.

        Those of a method that has only failed come last.
        """
        for group in dict.fromkeys(group for case in self._untried() for group in _groups(case)):
            self._find_possible(group)
        likely = (case for case in self._untried() if self._possible_for(case).reach.kind != "none")
        failing = {case.benchmark for case in self._base.failures} - self._best.keys()
        return sorted(likely, key=lambda case: (case.benchmark in failing, self._best_rank(case)))

    def _trace(self, cases: Iterable[CaseId]) -> None:
        with closing(self._base.new(self._on_side(0, cases))) as traces:
            for case, stored in traces:
                self._add(case, stored)
                # This is worked out while other JVMs run, and is there if the time ends.
                for group in _groups(case):
                    self._find_possible(group)

    def _watch(self, *, one_per_method: bool) -> None:
        """Run on the head, at full speed, the cases that only may run the change."""
        doubtful = [case for case, reached in self._reached.items() if reached.reach.kind == "may-run"]
        if one_per_method:
            doubtful = list({case.benchmark: case for case in reversed(doubtful)}.values())[::-1]
        launches = self._on_side(1, (case for case in doubtful if case not in self._watched))
        self._watched |= launches.keys()
        with closing(self._head.watch(launches, self._analysis.changes.changed_classes)) as watched:
            for case, seen in watched:
                stored = self.traces[case]
                self._add(case, StoredTrace(stored.trace | seen.trace, stored.seconds))

    def _add(self, case: CaseId, stored: StoredTrace) -> None:
        self.traces[case] = stored
        self._traced_values[_groups(case)[0]].update(case.params)
        self._reached[case] = self._analysis.of_case(self._launches[case][0], stored.trace)
        reach = self._reached[case].reach
        for group in _groups(case):
            self._best[group] = min(self._best.get(group, reach), reach, key=lambda each: each.rank)
            if reach.kind != "none" and group in self._possible and self._possible[group].reach.kind == "none":
                del self._possible[group]  # The trace has shown a way that the code did not.

    def _find_possible(self, group: str) -> None:
        """Work out what the untraced cases of a class or a method could come to, once one of its cases has a trace."""
        if group in self._possible or group not in self._best:
            return
        cases = self._members[group]
        untraced = [case for case in cases if case not in self.traces]
        if not untraced or self._possible_for(untraced[0]).reach.kind == "none":
            return
        SYSTEM_CLOCK.check()
        methods = {case.benchmark for case in cases}
        find = self._analysis.of_other_values if len(methods) == 1 else self._analysis.of_other_methods
        trace = reduce(operator.or_, (self.traces[case].trace for case in cases if case in self.traces))
        self._possible[group] = find([self._launches[case][0] for case in cases], trace)
        if len(methods) == 1:
            self._possible[methods.pop()] = self._possible[group]

    def _possible_for(self, case: CaseId) -> Reached:
        known = (self._possible[group] for group in reversed(_groups(case)) if group in self._possible)
        return next(known, None) or self._analysis.of_unknown

    def _best_rank(self, case: CaseId) -> Rank:
        return next((self._best[group].rank for group in reversed(_groups(case)) if group in self._best), Rank.MAY_RUN)

    def _without_trace(self, case: CaseId) -> Reached:
        """Return what the code alone allows. A case whose trace failed may differ from its neighbours in anything."""
        possible = self._possible_for(case)
        if failure := self._base.failures.get(case):
            possible = self._analysis.of_unknown.with_reach(kind="untraced", by=[], count=0, failure=failure)
        method = self._best.get(case.benchmark)
        if not method or possible.reach.kind == "none":
            return possible
        possible = possible.with_reach(method=method.kind)
        is_new = not failure and not self._traced_values[_groups(case)[0]].issuperset(case.params)
        return replace(possible, impact=structs.replace(possible.impact, has_untraced_value=is_new))

    def _on_side(self, side: int, cases: Iterable[CaseId]) -> dict[CaseId, Launch]:
        return {case: self._launches[case][side] for case in cases}


def _groups(case: CaseId) -> tuple[str, str]:
    """Return the names of a case's class and method."""
    return case.benchmark.rpartition(".")[0], case.benchmark


def _traits(case: CaseId) -> set[str | tuple[str, str]]:
    """Return a case's method, and each of its parameters with its value."""
    return {case.benchmark, *case.params}
