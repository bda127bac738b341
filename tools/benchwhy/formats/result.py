"""What every format is read into, and what the readers share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchwhy.model import units
from benchwhy.model.notices import Failure, Notice
from benchwhy.model.run import Reading

# No result is this long, and a pattern could take minutes on a line that is.
LONGEST_LINE = 100_000

Key = tuple[str, tuple[tuple[str, str], ...], str, int]


@dataclass(slots=True)
class Result:
    """One case: a reading, or a failure. `threads` is 0 where the format does not tell.

    A failure that ended its process `aborted` the benchmarks that had not yet run, whose names begin with that text.
    `printed_name` is Go's, whole, since two files may split one name differently into a benchmark and its CPUs.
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
        """What two results of one case have in common."""
        return self.benchmark, tuple(sorted(self.params.items())), self.mode, self.threads


class UnreadableError(Exception):
    """Text that began as a format and does not go on as one. Whoever knows the file's name reports it."""

    def __init__(self, place: int | str, problem: str) -> None:
        super().__init__(f"{f'line {place}' if isinstance(place, int) else place}: {problem}")


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. The parts between a line's carriage returns share its number."""
    for number, line in enumerate(text.split("\n"), 1):
        for part in line.split("\r") if "\r" in line else (line,):
            if len(part) <= LONGEST_LINE:
                yield number, part


def check_direction(mode: str, unit: str, place: int | str) -> None:
    """Refuse a unit that contradicts its mode, since one of the two would turn the verdict round."""
    if units.is_rate(unit) and mode != "thrpt":
        raise UnreadableError(place, f"the unit {unit[:40]} is a rate, which contradicts the mode {mode}.")
    if units.is_time(unit) and mode == "thrpt":
        raise UnreadableError(place, f"the unit {unit[:40]} is a time, which contradicts the mode thrpt.")


def checked(score: float, place: int | str) -> float:
    """Return a score that can be one."""
    if not (math.isfinite(score) and 0 <= score < 1e100):
        raise UnreadableError(place, f"{score} is not a score.")
    return score
