"""What every format is read into, and what the readers share."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from benchwhy.notices import Notice
from benchwhy.results import Reading

# Colours, and the time that GitHub Actions and Jenkins put before each line of a log.
_DECORATION = re.compile(r"\x1b\[[\d;]*[A-Za-z]|^\ufeff?\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? ")
# No result is this long, and a pattern could take minutes on a line that is.
_LONGEST_LINE = 100_000

Key = tuple[str, tuple[tuple[str, str], ...], str, int]


@dataclass(slots=True)
class Result:
    """One case: a reading, or a failure. `threads` is 0 where the format does not tell.

    A failure that ended its process `aborted` the benchmarks that had not yet run, whose names begin with that text.
    """

    benchmark: str
    params: dict[str, str]
    mode: str
    threads: int
    reading: Reading | None
    failure: str | None = None
    notices: list[Notice] = field(default_factory=list)
    aborted: str | None = None

    @property
    def key(self) -> Key:
        """What two results of one case have in common."""
        return self.benchmark, tuple(sorted(self.params.items())), self.mode, self.threads


class UnreadableError(Exception):
    """Text that began as a format and does not go on as one. Whoever knows the file's name reports it."""

    def __init__(self, place: int | str, problem: str) -> None:
        super().__init__(f"{f'line {place}' if isinstance(place, int) else place}: {problem}")


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, without what a CI log or a web page adds."""
    for number, line in enumerate(re.split(r"\r*\n|\r", text), 1):
        if len(line) <= _LONGEST_LINE:
            yield number, _DECORATION.sub("", line).replace("\N{NO-BREAK SPACE}", " ")


def printed(text: str, place: int | str) -> tuple[float, float]:
    """Return a score that has a decimal point or comma, and the value of its last digit."""
    if not re.fullmatch(r"\+?(\d{1,40}[.,]?\d{0,40}|[.,]\d{1,40})([eE][-+]?\d\d?)?", text):
        raise UnreadableError(place, f"'{text[:40]}' is not a score.")
    number = Decimal(text.replace(",", "."))
    return float(number), 10.0 ** int(number.as_tuple().exponent)


def checked(score: float, place: int | str) -> float:
    """Return a score that can be one."""
    if not (math.isfinite(score) and 0 <= score < 1e100):
        raise UnreadableError(place, f"{score} is not a score.")
    return score
