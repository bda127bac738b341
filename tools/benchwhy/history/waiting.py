"""How long each case has waited for its next measurement."""

from collections import defaultdict
from collections.abc import Sequence

from benchwhy.history.entries import Entry
from benchwhy.model.case import Candidate

_NEVER = ""
_Params = frozenset[tuple[str, str]]


class LastMeasured:
    """The time of each case's newest entry, as text that sorts by age. A case that has none sorts first."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._times: dict[str, dict[tuple[_Params, str], str]] = defaultdict(dict)
        for entry in sorted(entries, key=lambda entry: entry.created):
            for case in entry.measurements:
                self._times[case.benchmark][frozenset(case.params.items()), case.mode] = entry.created

    def of_case(self, case: Candidate) -> str:
        """Return when a case was last measured."""
        spec = case.spec
        return self._times.get(spec.benchmark, {}).get((frozenset(spec.params.items()), spec.mode), _NEVER)

    def of_program(self, program: Candidate) -> str:
        """Return when a program last printed a case: one with its parameters, whose name begins with its own."""
        spec = program.spec
        prefix = "" if spec.benchmark == "command" else spec.benchmark
        names = [prefix] if prefix in self._times else [name for name in self._times if name.startswith(prefix)]
        printed = (each for name in names for each in self._times[name].items())
        return max((time for (params, _), time in printed if params.issuperset(spec.params.items())), default=_NEVER)
