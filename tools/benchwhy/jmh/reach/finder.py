"""The reach of a change in a run's JMH cases. They are traced in groups that share their modules and their JDK."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec import structs

from benchwhy.changes.file_changes import FileChanges
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach import removed_cases, tracer
from benchwhy.jmh.reach.removed_cases import RemovedCase
from benchwhy.jmh.reach.selector import Selected, Selector
from benchwhy.model.case import Candidate, CaseId
from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import Notice, notice
from benchwhy.model.reach import Impact, Reach
from benchwhy.model.run import Side
from benchwhy.system.clock import SYSTEM_CLOCK


@dataclass(frozen=True)
class Findings:
    """What the traces of all groups show about the change as a whole."""

    groups: Sequence[Selected]

    @property
    def is_alike(self) -> bool:
        """Whether nothing differs between the sides."""
        return all(group.is_alike for group in self.groups)

    def coverage(self, ignored_classes: Set[str]) -> ChangeCoverage | None:
        """Return the changed methods of other classes, and whether any case runs them, if that is known."""
        known = [group.coverage for group in self.groups if group.coverage]
        if len(known) < len(self.groups):
            return None
        whole = ChangeCoverage.merged(known)
        methods = [method for method in whole.methods if method.name.rpartition(".")[0] not in ignored_classes]
        return structs.replace(whole, methods=methods)


class ReachFinder:
    """Sets the `impact` of cases. `launches` are of those that every side has, and `removed` of the base's own."""

    def __init__(
        self,
        request: HarnessRequest,
        sides: Sequence[Side],
        launches: Mapping[CaseId, list[Launch]],
        removed: Mapping[CaseId, RemovedCase],
        warn: Callable[[Notice], None],
    ) -> None:
        self._request = request
        self._sides = sides
        self._launches = launches
        self._removed = removed
        self._warn = warn
        self._file_changes: dict[tuple[int, ...], FileChanges] = {}
        # How long the fork of each traced case took to start.
        self.start_seconds: dict[CaseId, float] = {}

    def find_reached(self, cases: Sequence[Candidate]) -> Findings:
        """Compare the builds on each JDK, and trace the cases on the base if anything differs.

        Removed cases come first. Any other can still be measured if no time is left to trace it.
        """
        removed = [case for case in cases if case.spec.only_in == "base"]
        compared = [case for case in cases if case.spec.only_in is None]
        results = self._record_removed(removed, [case.id for case in removed])
        results += self._select(compared)
        impacts = _impacts(results)
        for case in compared:
            case.impact = structs.replace(impacts.get(case.id, Impact(Reach("untraced"))))
        return Findings(results)

    def find_removed(self, cases: Sequence[Candidate]) -> None:
        """Trace the removed cases, of other shards too, and the rest only if those ran changed code."""
        removed = [case for case in cases if case.spec.only_in == "base"]
        results = self._record_removed(removed, list(self._removed))
        if any(impact.changes for result in results for impact in result.impacts.values()):
            compared = [case for case in cases if case.spec.only_in is None]
            impacts = _impacts(self._select(compared))
            for case in compared:
                case.impact = structs.replace(impacts.get(case.id, Impact()), reach=None)

    def trace(self, cases: Sequence[Candidate]) -> int:
        """Trace the cases of one ref that have no valid trace, and return how many have one."""
        count = 0
        for group in self._by_modules(cases):
            launches = {case.id: self._launches[case.id][0] for case in group}
            jmh = launches[group[0].id].jmh
            files = self.file_changes(group[0]).base
            count += sum(1 for _ in tracer.Tracer(jmh, files, self._request).traces(launches))
        return count

    def drop_trace(self, case: Candidate) -> None:
        """Remove a case's stored trace."""
        launch = self._launches[case.id][0]
        tracer.Tracer(launch.jmh, self.file_changes(case).base, self._request).drop(launch)

    def file_changes(self, case: Candidate) -> FileChanges:
        """Return the files of each side that a case runs on, with their differences. One side differs in nothing."""
        return self._between([launch.jmh for launch in self._launches[case.id]], case.spec.sides)

    def _between(self, builds: Sequence[JmhBuild], sides: Sequence[int]) -> FileChanges:
        if (key := tuple(map(id, builds))) not in self._file_changes:
            files = [tracer.files_of(jmh, self._sides[side].commit) for jmh, side in zip(builds, sides, strict=True)]
            self._file_changes[key] = FileChanges(files[0], files[-1])
        return self._file_changes[key]

    def _by_modules(self, discovered: Sequence[Candidate]) -> list[list[Candidate]]:
        """Return the cases in groups that have the same module on each side, and the same JDK.

        Those that have another name in the base are apart from the others.
        """
        groups = defaultdict(list)
        for case in discovered:
            launches = self._launches[case.id]
            is_renamed = launches[0].benchmark.name != case.spec.benchmark
            groups[is_renamed, *(id(launch.jmh) for launch in launches)].append(case)
        return list(groups.values())

    def _select(self, compared: Sequence[Candidate]) -> list[Selected]:
        """Find what reaches the cases. Each group has an equal part of the time that the smaller ones have left."""
        results = []
        groups = sorted(self._by_modules(compared), key=len)
        for done, group in enumerate(groups):
            launches = {case.id: self._launches[case.id] for case in group}
            builds = [launch.jmh for launch in launches[group[0].id]]
            with self._selecting() as selected, SYSTEM_CLOCK.within(SYSTEM_CLOCK.seconds_left() / (len(groups) - done)):
                Selector(self.file_changes(group[0]), builds, self._request).select(launches, selected)
            self.start_seconds |= selected.start_seconds
            results.append(selected)
        return results

    def _record_removed(self, removed: Sequence[Candidate], traced: Sequence[CaseId]) -> list[Selected]:
        """Trace some removed cases, and give those of this run their changes, also if the time runs out."""
        results: list[Selected] = []
        try:
            results.extend(self._select_removed(traced))
        finally:
            removed_cases.record(removed, results)
        return results

    def _select_removed(self, removed: Sequence[CaseId]) -> Iterator[Selected]:
        groups: dict[tuple[int, int], dict[CaseId, Launch]] = defaultdict(dict)
        for case in removed:
            each = self._removed[case]
            groups[id(each.launch.jmh), id(each.head)][case] = each.launch
        for launches in groups.values():
            case = next(iter(launches))
            first = self._removed[case]
            builds = [first.launch.jmh, first.head]
            files = self._between(builds, case.sides)
            with self._selecting() as selected:
                Selector(files, builds, self._request).select_removed(launches, first.helpers, selected)
            yield selected

    @contextmanager
    def _selecting(self) -> Iterator[Selected]:
        """Lend a result to fill in. Without the tools for that, the undecided cases stay untraced."""
        try:
            yield Selected()
        except (FailureError, UserError) as error:
            self._warn(notice("not-traced", error.failure))


def _impacts(results: Sequence[Selected]) -> dict[CaseId, Impact]:
    return {case: impact for result in results for case, impact in result.impacts.items()}
