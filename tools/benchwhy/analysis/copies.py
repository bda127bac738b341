"""Results that only repeat others, as when one run of JMH has left its JSON, its CSV and its log."""

from collections import defaultdict
from collections.abc import Iterable

from benchwhy.analysis import matching, readings
from benchwhy.formats import parameters
from benchwhy.formats.result import Result
from benchwhy.model.measurements import Reading


def among(results: Iterable[Result]) -> list[tuple[Result, Result]]:
    """Return each result that another one tells as well or better, and that other one."""
    measured = [(result, result.reading) for result in results if result.reading]
    originals: dict[object, list[tuple[Result, Reading]]] = defaultdict(list)
    found = []
    for result, reading in sorted(measured, key=lambda each: (-len(each[1].forks), each[1].step)):
        alike = originals[result.benchmark.rpartition(".")[2], result.mode, parameters.comparable(result.params)]
        repeated = (known for known, exact in alike if _repeats(reading, exact) and matching.is_same(known, result))
        if original := next(repeated, None):
            found.append((result, original))
        else:
            alike.append((result, reading))
    return found


def _repeats(copy: Reading, original: Reading) -> bool:
    """Tell whether a reading is another one, perhaps rounded. Other forks that are as exact are another run's."""
    if copy == original:
        return True
    has_own_forks = copy.forks and (len(copy.forks) != len(original.forks) or copy.step <= original.step)
    if has_own_forks or copy.unit != original.unit:
        return False
    # A score that is printed as a power of ten can be almost two steps off.
    return abs(readings.score(copy) - readings.score(original)) <= 2 * max(copy.step, original.step)
