"""Which processes of a harness that times itself are run, and which of the cases that they print are kept."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial

from benchwhy.config import combinations, selection, suite_names
from benchwhy.config.selection import MOST_CASES, CaseFilter, Selection
from benchwhy.config.suite_names import SourceNames
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.model.case import Case, CaseSpec, Program
from benchwhy.model.errors import UserError
from benchwhy.system import secrets

_Cases = Sequence[tuple[str, Mapping[str, str]]]


@dataclass(frozen=True)
class MatchedCalls:
    """The same call on each side that has it. `side_indexes` are those sides' indexes in the run."""

    calls: list[ProcessSpec | None]
    side_indexes: list[int]

    @property
    def call(self) -> ProcessSpec:
        """The call of the last side that has one."""
        return [call for call in self.calls if call][-1]

    @property
    def name(self) -> str:
        """The name that a report gives the whole process."""
        return self.call.name or "command"

    def as_program(self) -> Program:
        """Return the calls as the runner knows them."""
        params = secrets.redact_params(self.call.params)
        return Program(CaseSpec(self.name, params, "avgt", self.side_indexes, None if self.calls[-1] else "base"))


class ProcessList:
    """The selected processes. Names and parameters that no call has are matched later, against the output.

    `calls_by_jdk` has the calls of each side, for each JDK. `names` are all that were seen, selected or not.
    """

    def __init__(
        self, calls_by_jdk: Sequence[Sequence[Sequence[ProcessSpec]]], wanted: Selection, sources: SourceNames
    ) -> None:
        groups = _grouped(calls_by_jdk)
        self.names = set(filter(None, (group.call.name for group in groups)))
        # Whether all of the suite's benchmarks are newer than the sides.
        self.is_suite_newer = False
        self._wanted = wanted
        self._sources = sources
        self._calls = [(group.name, group.call.params) for group in groups]
        known = {name for group in groups for name in group.call.params}
        self._output_selection = _with_params(wanted, lambda name: name not in known)
        self._check_excludes([text for text in self._suite_excludes if self._is_about_calls(text, known)], self._calls)
        if self.names:
            is_selected = self._filter(self._calls, _with_params(wanted, known.__contains__))
            groups = [group for group in groups if is_selected(group.name, group.call.params)]
            self._output_selection = _params_only(self._output_selection)
        self.groups = [group for group in groups if not self.is_excluded(group.name, group.call.params)]
        if groups and not self.groups:
            raise UserError("The exclusions leave no case to measure.")
        if len(self.groups) > MOST_CASES:
            raise UserError(
                "That selects more than {limit} programs. Narrow it with --benchmark or --param.", limit=MOST_CASES
            )

    def is_excluded(self, name: str, params: Mapping[str, str]) -> bool:
        """Tell whether a call or a printed case has a combination of values that is excluded."""
        return selection.excludes_values(self._wanted, name, params)

    def case_filter(self, printed: Sequence[Case], *, in_part: bool) -> CaseFilter:
        """Return the filter for the printed cases. A name that one shard lacks is no error, as another may have it."""
        if in_part:
            return partial(selection.admits, self._output_selection)
        cases = [(case.spec.benchmark, case.spec.params) for case in printed]
        self._check_excludes(self._suite_excludes, [*self._calls, *cases])
        return self._filter(cases, self._output_selection)

    @property
    def _suite_excludes(self) -> list[str]:
        """The exclusions that must match. Those of a suite that is narrowed may be for programs that do not run."""
        wanted = self._wanted
        return wanted.suite.excludes if wanted.suite and not (wanted.selectors or wanted.params) else []

    def _is_about_calls(self, text: str, call_params: Set[str]) -> bool:
        """Tell whether the calls alone show if an exclusion matches."""
        combination = combinations.parse(text)
        if combination is None:
            return bool(self.names)
        return combination.values.keys() <= call_params and bool(self.names or not combination.selector)

    def _check_excludes(self, excludes: Sequence[str], cases: _Cases) -> None:
        suite_names.check_excludes(excludes, suite_names.of_cases(cases), self._sources)

    def _filter(self, cases: _Cases, wanted: Selection) -> CaseFilter:
        present = suite_names.without_newer(wanted, suite_names.of_cases(cases), self._sources)
        if present is None or self.is_suite_newer:
            self.is_suite_newer = True
            return lambda _name, _params: False
        return selection.case_filter(cases, present)


def _grouped(calls_by_jdk: Sequence[Sequence[Sequence[ProcessSpec]]]) -> list[MatchedCalls]:
    groups: dict[object, MatchedCalls] = {}
    for jdk_index, sides in enumerate(calls_by_jdk):
        side_indexes = [jdk_index * len(sides) + side for side in range(len(sides))]
        for side, calls in enumerate(sides):
            for call in calls:
                empty = MatchedCalls([None] * len(sides), side_indexes)
                groups.setdefault((jdk_index, call.name, *call.params.items()), empty).calls[side] = call
    return list(groups.values())


def _params_only(wanted: Selection) -> Selection:
    return Selection(params=wanted.params, suite=wanted.suite and _params_only(wanted.suite))


def _with_params(wanted: Selection, kept: Callable[[str], bool]) -> Selection:
    params = {name: values for name, values in wanted.params.items() if kept(name)}
    return replace(wanted, params=params, suite=wanted.suite and _with_params(wanted.suite, kept))
