"""The result that every format is read into, and the readers' shared checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from benchwhy.model import units
from benchwhy.model.errors import UserError
from benchwhy.model.measurements import Reading
from benchwhy.model.notices import Failure, Notice

# No result is this long, and a pattern could take minutes on a line that is.
LONGEST_LINE = 100_000

Key = tuple[str, tuple[tuple[str, str], ...], str, int]
# A line's number, a benchmark's name, or a phrase. A phrase is a UserError, so that it is translated only when shown.
Place = int | str | UserError
WHOLE_JSON = UserError("its JSON")


@dataclass(slots=True)
class Result:
    """One case: a reading, or a failure. `threads` is 0 where the format does not tell.

    `aborted` is set if the failure ended its process: it is the name prefix of the benchmarks that were still to run.
    `printed_name` is Go's whole name, since two files may split one name differently into a benchmark and its CPUs.
    """

    benchmark: str
    params: dict[str, str]
    mode: str
    threads: int
    reading: Reading | None
    failure: Failure | str | None = None
    notices: list[Notice] = field(default_factory=list)
    aborted: str | None = None
    printed_name: str | None = None

    @property
    def key(self) -> Key:
        """The identity of the case."""
        return self.benchmark, tuple(sorted(self.params.items())), self.mode, self.threads


class UnreadableError(UserError):
    """Text that is in a known format and is damaged or ambiguous. The caller adds the file's name."""

    def __init__(self, place: Place, template: str, /, **facts: object) -> None:
        place = UserError("line {number}", number=place) if isinstance(place, int) else place
        located = UserError("{place}: {problem}", place=place, problem=UserError(template, **facts))
        super().__init__(located.template, **located.facts)


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. The parts between a line's carriage returns share its number."""
    for number, line in enumerate(text.split("\n"), 1):
        for part in line.split("\r") if "\r" in line else (line,):
            if len(part) <= LONGEST_LINE:
                yield number, part


def check_direction(mode: str, unit: str, place: Place) -> None:
    """Refuse a unit that contradicts its mode, since one of the two would turn the verdict round."""
    if units.is_rate(unit) and mode != "thrpt":
        raise UnreadableError(
            place, "the unit {unit:.40} is a rate, which contradicts the mode {mode}.", unit=unit, mode=mode
        )
    if units.is_time(unit) and mode == "thrpt":
        raise UnreadableError(place, "the unit {unit:.40} is a time, which contradicts the mode thrpt.", unit=unit)


def checked_score(score: float, place: Place) -> float:
    """Return a score, or refuse one that is negative, huge or not a number."""
    if not 0 <= score < 1e100:
        raise UnreadableError(place, "{score} is not a score.", score=score)
    return score
