"""Which processes of a harness that times itself are run, and which of the cases that they print are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from benchwhy.config import selection
from benchwhy.config.selection import MOST_CASES, Selection, Wanted
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.model.errors import UserError
from benchwhy.model.run import Case
from benchwhy.system import secrets


@dataclass(frozen=True)
class Group:
    """The same call on each side that has it. `places` are the sides' in the run."""

    calls: list[ProcessSpec | None]
    places: list[int]

    @property
    def call(self) -> ProcessSpec:
        """That of the last side that has it."""
        return [call for call in self.calls if call][-1]

    def blank(self) -> Case:
        """Return a case for the whole process, whose output has told no better."""
        return Case(
            self.call.name or "command", secrets.redact_params(self.call.params), "avgt", self.places, threads=0
        )


class ProcessList:
    """A selection applies to the calls as far as they are known, and the rest of it to what they print.

    `lineups` has the calls of each side, for each JDK. `names` are all that were seen, selected or not.
    """

    def __init__(self, lineups: Sequence[Sequence[Sequence[ProcessSpec]]], wanted: Selection) -> None:
        groups = _grouped(lineups)
        self.names = set(filter(None, (group.call.name for group in groups)))
        known = {name for group in groups for name in group.call.params}
        self._rest = _with_params(wanted, lambda name: name not in known)
        if self.names:
            cases = [(group.call.name, group.call.params) for group in groups]
            test = selection.among(cases, _with_params(wanted, known.__contains__))
            groups = [group for group in groups if test(group.call.name, group.call.params)]
            self._rest = Selection(params=self._rest.all_params)
        if len(groups) > MOST_CASES:
            raise UserError(
                "That selects more than {most_cases} programs. Narrow it with --benchmark or --param.",
                most_cases=MOST_CASES,
            )
        self.groups = groups

    def among(self, printed: Sequence[Case], *, in_part: bool) -> Wanted:
        """Return the test for the cases that the calls printed. What a shard's part lacks, another may have."""
        if in_part:
            return partial(selection.admits, self._rest)
        return selection.among([(case.benchmark, case.params) for case in printed], self._rest)


def _grouped(lineups: Sequence[Sequence[Sequence[ProcessSpec]]]) -> list[Group]:
    groups: dict[object, Group] = {}
    for number, sides in enumerate(lineups):
        places = [number * len(sides) + at for at in range(len(sides))]
        for at, calls in enumerate(sides):
            for call in calls:
                blank = Group([None] * len(sides), places)
                groups.setdefault((number, call.name, *call.params.items()), blank).calls[at] = call
    return list(groups.values())


def _with_params(wanted: Selection, kept: Callable[[str], bool]) -> Selection:
    params = {name: values for name, values in wanted.params.items() if kept(name)}
    return replace(wanted, params=params, suite=wanted.suite and _with_params(wanted.suite, kept))
