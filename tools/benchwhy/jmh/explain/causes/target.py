"""The metric that an explanation is to account for, where no verdict has chosen one."""

from collections.abc import Sequence

from benchwhy.analysis import comparison, samples
from benchwhy.model import metrics
from benchwhy.model.case import Case
from benchwhy.model.errors import UserError
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import ALARMS, DEFAULT_THRESHOLD, EXPLAINED, RETAINED, TIME, Comparison, Gate
from benchwhy.stats import verdict
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE
from benchwhy.text.translation import suggest

# The numbers of pairs at which an explanation is tested. Fewer than the second can show only a large change.
INTERIM_PAIRS = (4, 6, 9, 12)
ALPHA = FALSE_ALARM_RATE / len(INTERIM_PAIRS)
# Two builds of the same code can differ by this much in time, from their layout in memory alone.
_LEAST_CHANGE = 0.01
_LARGE_CHANGE, _LIKELY_ALPHA = 0.1, 0.05


def changed(case: Case, pairs: Sequence[ForkPair], wanted: str | None, *, is_last: bool) -> Comparison | None:
    """Return the `wanted` metric if it changed beyond doubt. Without one, return time or else what got worse."""
    results = {
        each.metric: _compare(each)
        for each in samples.of_pairs(case, pairs)
        if metrics.family(each.metric) in EXPLAINED and each.is_complete
    }
    if wanted and wanted not in results:
        raise UserError("This case has no metric '{metric}'. {hint}", metric=wanted, hint=suggest(wanted, results))
    first = results[wanted or TIME]
    if wanted or first.verdict == "slower":
        return first if first.verdict in ALARMS else None
    # More pairs may yet show that time changed, which would be the better answer.
    may_be_slower = len(pairs) < INTERIM_PAIRS[1] or (
        first.change is not None and first.change.estimate > DEFAULT_THRESHOLD
    )
    worse = [result for result in results.values() if result.verdict == "slower" and (is_last or not may_be_slower)]
    return next(iter(worse), first if first.verdict == "faster" else None)


def likely(case: Case, pairs: Sequence[ForkPair], wanted: str | None) -> Comparison | None:
    """Return the `wanted` metric, or else time, if it probably changed by much, though not beyond doubt."""
    [values] = (each for each in samples.of_pairs(case, pairs) if each.metric == (wanted or TIME))
    if len(changes := values.log_changes()) < INTERIM_PAIRS[0]:
        return None
    result = comparison.describe(values)
    result.verdict = verdict.judge(verdict.plain_interval(changes, _LIKELY_ALPHA), _LARGE_CHANGE)
    return result if result.verdict in ALARMS else None


def _compare(values: samples.Samples) -> Comparison:
    is_time = values.metric == TIME
    test = comparison.prepare(values, Gate(), _LEAST_CHANGE if is_time else DEFAULT_THRESHOLD)
    result = comparison.compare(test, ALPHA if is_time else ALPHA / len(EXPLAINED))
    # Only the control probes the heap.
    if values.metric == RETAINED and comparison.grows_alone(test):
        result.verdict = "slower"
    return result
