"""The selected cases of the sides on one JDK, each with the builds that run it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from benchwhy.config import selection, suite_names
from benchwhy.config.suite_names import SourceNames
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.suite import cases, contrasts, pairings, side_notices
from benchwhy.jmh.suite.cases import SelectedCase
from benchwhy.jmh.suite.counterparts import Counterparts
from benchwhy.jmh.suite.pairings import Pairing
from benchwhy.jmh.suite.preparation import Sides
from benchwhy.jmh.suite.side_notices import Differences
from benchwhy.model.case import Inputs
from benchwhy.model.errors import UserError
from benchwhy.model.names import MODULE_PARAM
from benchwhy.model.notices import Notice, notice
from benchwhy.system import console


@dataclass(frozen=True)
class ListedCase:
    """A case, each side's module, and its warnings. `label` is empty, or a parameter that names its module."""

    selected: SelectedCase
    builds: Sequence[JmhBuild | None]
    label: dict[str, str]
    notices: list[Notice]

    @property
    def key(self) -> object:
        """What tells it from the other cases."""
        return self.selected.name, self.selected.mode, *sorted((self.selected.params | self.label).items())


class CaseList:
    """A selection, checked against the sides. If it `may_be_empty`, a suite that is newer than they are is no error."""

    def __init__(self, sides: Sides, request: HarnessRequest, sources: SourceNames, *, may_be_empty: bool) -> None:
        self._sides = sides
        self._project = request.project
        self._paired = pairings.of(sides.builds)
        self.notices = list(side_notices.run_notices(sides, self._paired))
        modules = {MODULE_PARAM: {pairing.label for pairing in self._paired if pairing.label}}
        declared = cases.declared(sides.catalogs, request.selection)
        if modules[MODULE_PARAM]:
            declared = [(name, {**params, **modules}) for name, params in declared]
        if suite := request.selection.suite:
            suite_names.check_excludes(suite.excludes, declared, sources)
        present = suite_names.without_newer(request.selection, declared, sources)
        self._wanted = present or request.selection
        self.overrides: dict[str, list[str]] = {}
        self._names: set[str] = set()
        if present is None and may_be_empty:
            console.say("The suite's benchmarks are all newer than both sides, so there is nothing to compare")
        else:
            self.overrides = cases.params(sides.catalogs, self._wanted)
            self._names = self._selected_names()
        self.notices += side_notices.project_notices(
            [replace(each, names=each.names & self._names) for each in self._paired]
        )

    def names(self) -> list[str]:
        """Return the selected benchmarks."""
        return sorted({name for pairing in self._selected(self._paired) for name in pairing.names})

    def cases(self) -> list[ListedCase]:
        """Return the selected cases."""
        found = list(self._expanded(self._paired))
        if self._sides.choose_cases:
            found = list(self._contrasted(found))
            if not found:
                raise UserError("No case of the head has a counterpart in the same module of the base.")
        if self._sides.renames:
            found = list(self._with_counterparts(found))
        if self._sides.plain_base:
            known = {case.key for case in found}
            plain = self._expanded(pairings.of([self._sides.plain_base, self._sides.builds[-1]]))
            found += [case for case in plain if case.selected.declared[-1] is None and case.key not in known]
        kept = [case for case in found if not self._is_excluded(case)]
        if found and not kept:
            raise UserError("The exclusions leave no case to measure.")
        cases.check_any_can_run([case.selected for case in kept])
        return kept

    def inputs_of(self, case: ListedCase) -> Inputs:
        """Return how the values and the mode with which a case runs on both sides relate to the base's own."""
        selected = case.selected
        own = self._bases_own[selected.name]
        head = selected.declared[-1]
        if self._sides.choose_cases or not own or head is None or set(own[0].params or {}) != set(selected.params):
            return "replaced"
        old_values = own[0].params or {}
        new_values = head.params or {}
        own_values = {name: self.overrides.get(name, values) or [cases.BLANK] for name, values in old_values.items()}
        added = [name for name, value in selected.params.items() if value not in own_values[name]]
        if any(set(old_values[name]) - set(new_values[name]) for name in added):
            return "replaced"
        modes = {each.mode for each in own}
        is_own_mode = self._wanted.modes or modes & {selected.mode, "all"}
        return "same" if is_own_mode and not added else "added"

    @cached_property
    def _bases_own(self) -> dict[str, list[Benchmark]]:
        """The declarations of each benchmark in the base, before any overlay that the user did not ask for."""
        by_name = defaultdict(list)
        for jmh in self._sides.builds[0]:
            for benchmark in jmh.catalog.benchmarks:
                by_name[benchmark.name].append(benchmark)
        return by_name

    def _selected_names(self) -> set[str]:
        """Return the benchmarks that are selected, under their old names and their new ones."""
        names = set(selection.names(cases.names(self._sides.catalogs), self._wanted))
        renamed = {name for rename in self._sides.renames for name in (rename.old, rename.new)}
        return names | {name for name in renamed if not selection.is_excluded(self._wanted, name, {})}

    def _selected(self, paired: Sequence[Pairing]) -> list[Pairing]:
        """Return the pairings of the selected benchmarks. Unless the user names any, each head's script chooses."""
        wanted = self._wanted
        is_named = wanted.selectors or (wanted.suite and wanted.suite.selectors)
        left_out = [set() if is_named else pairing.left_out for pairing in paired]
        if any(left_out):
            self.notices.append(notice("script-excludes", count=sum(map(len, left_out))))
        kept = (replace(each, names=each.names & self._names - out) for each, out in zip(paired, left_out, strict=True))
        return [pairing for pairing in kept if pairing.names]

    def _expanded(self, paired: Sequence[Pairing]) -> Iterator[ListedCase]:
        for pairing in self._selected(paired):
            compared = Differences(self._sides, pairing)
            label = {MODULE_PARAM: pairing.label} if pairing.label else {}
            for selected in cases.expand(pairing.catalogs, pairing.names, self.overrides, self._wanted.modes):
                yield ListedCase(selected, pairing.builds, label, list(compared.case_notices(selected)))

    def _contrasted(self, found: Sequence[ListedCase]) -> Iterator[ListedCase]:
        """Give each of the head's cases the base's method and values. Both come from the same module."""
        variants = self._sides.variants
        if selector := variants[-1].benchmark:
            everything = Catalog("", [], [each for jmh in self._sides.builds[-1] for each in jmh.catalog.benchmarks])
            name = contrasts.one_named(selector, everything)
            found = [case for case in found if case.selected.name == name]
        for case in found:
            if base := case.builds[0]:
                for selected in contrasts.of([case.selected], base.catalog, variants, self.overrides):
                    yield replace(case, selected=selected, notices=[])

    def _with_counterparts(self, found: Sequence[ListedCase]) -> Iterator[ListedCase]:
        """Give a base to each renamed case that can have one."""
        counterparts = Counterparts(self._sides, self._project)
        successors = {rename.new for rename in self._sides.renames}
        for case in found:
            old, new = case.selected.declared
            head = case.builds[-1]
            if new is None and counterparts.is_continued(case.selected.name):
                continue
            if old or new is None or head is None or new.name not in successors:
                yield case
                continue
            notices = [each for each in case.notices if each.code != "new-benchmark"]
            if base := counterparts.of(new, head):
                selected = replace(case.selected, declared=[base.benchmark, new])
                yield ListedCase(selected, [base.jmh, head], case.label, [*notices, base.notice])
            else:
                yield replace(case, notices=[*notices, notice("overlay-failed")])

    def _is_excluded(self, case: ListedCase) -> bool:
        return selection.is_excluded(self._wanted, case.selected.name, case.selected.params | case.label)
