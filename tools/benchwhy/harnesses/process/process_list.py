"""Which processes of a harness that times itself are run, and which of the cases that they print are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from benchwhy.config import selection
from benchwhy.config.selection import MOST_CASES, CaseFilter, Selection
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.model.errors import UserError
from benchwhy.model.run import Case
from benchwhy.system import secrets


@dataclass(frozen=True)
class MatchedCalls:
    """The same call on each side that has it. `side_indexes` are those sides' indexes in the run."""

    calls: list[ProcessSpec | None]
    side_indexes: list[int]

    @property
    def call(self) -> ProcessSpec:
        """The call of the last side that has one."""
        return [call for call in self.calls if call][-1]

    def as_case(self) -> Case:
        """Return a case for the whole process, for use until its output names the real cases."""
        params = secrets.redact_params(self.call.params)
        return Case(self.call.name or "command", params, "avgt", self.side_indexes, threads=0)


class ProcessList:
    """The selected processes. Names and parameters that no call has are matched later, against the output.

    `calls_by_jdk` has the calls of each side, for each JDK. `names` are all that were seen, selected or not.
    """

    def __init__(self, calls_by_jdk: Sequence[Sequence[Sequence[ProcessSpec]]], wanted: Selection) -> None:
        groups = _grouped(calls_by_jdk)
        self.names = set(filter(None, (group.call.name for group in groups)))
        known = {name for group in groups for name in group.call.params}
        self._output_selection = _with_params(wanted, lambda name: name not in known)
        if self.names:
            cases = [(group.call.name, group.call.params) for group in groups]
            is_selected = selection.case_filter(cases, _with_params(wanted, known.__contains__))
            groups = [group for group in groups if is_selected(group.call.name, group.call.params)]
            self._output_selection = Selection(params=self._output_selection.all_params)
        if len(groups) > MOST_CASES:
            raise UserError(
                "That selects more than {limit} programs. Narrow it with --benchmark or --param.", limit=MOST_CASES
            )
        self.groups = groups

    def case_filter(self, printed: Sequence[Case], *, in_part: bool) -> CaseFilter:
        """Return the filter for the printed cases. A name that one shard lacks is no error, as another may have it."""
        if in_part:
            return partial(selection.admits, self._output_selection)
        return selection.case_filter([(case.benchmark, case.params) for case in printed], self._output_selection)


def _grouped(calls_by_jdk: Sequence[Sequence[Sequence[ProcessSpec]]]) -> list[MatchedCalls]:
    groups: dict[object, MatchedCalls] = {}
    for jdk_index, sides in enumerate(calls_by_jdk):
        side_indexes = [jdk_index * len(sides) + side for side in range(len(sides))]
        for side, calls in enumerate(sides):
            for call in calls:
                empty = MatchedCalls([None] * len(sides), side_indexes)
                groups.setdefault((jdk_index, call.name, *call.params.items()), empty).calls[side] = call
    return list(groups.values())


def _with_params(wanted: Selection, kept: Callable[[str], bool]) -> Selection:
    params = {name: values for name, values in wanted.params.items() if kept(name)}
    return replace(wanted, params=params, suite=wanted.suite and _with_params(wanted.suite, kept))
