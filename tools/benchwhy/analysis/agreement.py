"""Whether a case's controls, which run as JMH would, agree with the pairs of its shorter plan.

A control is one pair, so it carries all the noise of forks and machine. It is therefore run again when it differs,
and only controls that all differ the same way count against the plan.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from benchwhy.analysis import comparison, costs, samples
from benchwhy.analysis.samples import Samples
from benchwhy.model.case import Case
from benchwhy.model.measurements import Control
from benchwhy.model.metrics import ALLOCATION, DEFAULT_THRESHOLD, RETAINED, TIME, Gate
from benchwhy.stats import clearing, t_interval

Agreement = Literal["agrees", "unchecked", "disagrees"]

_WAITING_DEMAND = 0.85
_MOST_CONTROLS = 3
# A large change may be off by this part of itself.
_PART_OF_CHANGE = 0.2
# Threads that contend settle at several speeds: one new monitor cost from 74% to 245% in forks that ran as declared.
_CONTENDED_SLOWDOWN = math.log(1.4)
_PART_OF_CONTENDED_SLOWDOWN = 0.5
# With this tolerance, noise alone has a fifth of the controls repeated, and few cases moved: three must agree on it.
_ERRORS = 1.25
# A gap of this many tolerances needs fewer controls.
_CLEAR_GAP = 3


class _Allowance(NamedTuple):
    """The noise that a control is allowed, in log changes.

    The machine's part is estimated from the iterations. It is capped, since a late change scatters them too,
    and a noisy machine must mean more controls, not a laxer one.
    """

    machine: float  # The cap on the machine's part.
    forks: float  # The standard deviation between pairs, until there are three.
    level: float  # How far the scores themselves may differ.
    for_clear_gap: int  # The number of controls that a clear gap takes.


_WAITING = _Allowance(0.015, 0.02, 0.1, 1)
_BUSY_TOGETHER = _Allowance(0.035, 0.1, 0.4, 2)
_BUSY_IN_TURN = _Allowance(0.035, 0.1, 0.4, _MOST_CONTROLS)


def of(case: Case, gate: Gate, *, slower: bool) -> Agreement:
    """Return the controls' agreement so far. A control that was cut short can only support pairs that are `slower`."""
    if not (case.evidence.plan and case.evidence.plan.needs_control and case.evidence.measured):
        return "agrees"
    complete = [control for control in case.evidence.controls if not control.cut]
    if slower and case.evidence.controls and _verdict(case, gate, case.evidence.controls) == "agrees":
        return "agrees"
    return _verdict(case, gate, complete) if complete else "unchecked"


def shows_slowdown(case: Case, gate: Gate) -> bool:
    """Tell whether the controls read a gated metric as worse by more than its threshold.

    Against pairs that are still there, a lone control counts only if it lies clearly above them.
    """
    if not (case.evidence.controls and case.allocation.threshold):
        return False
    is_lone = len(case.evidence.controls) == 1 and case.evidence.measured >= clearing.FEWEST_PAIRS
    if is_lone and all(max(gaps) < _CLEAR_GAP for gaps in _gaps(case, gate, case.evidence.controls)):
        return False
    checked = samples.of_pairs(case, [control.trial for control in case.evidence.controls])
    tests = (comparison.prepare(metric, gate, case.allocation.threshold) for metric in checked if metric.is_complete)
    return any(test.gated and comparison.reads_worse(test) for test in tests)


def is_waiting(cpu_demand: float | None) -> bool:
    """Tell whether a fork with that mean number of runnable threads spends time waiting for a clock or a peer."""
    return cpu_demand is not None and cpu_demand < _WAITING_DEMAND


def _verdict(case: Case, gate: Gate, controls: Sequence[Control]) -> Agreement:
    needs = [
        _MOST_CONTROLS if min(map(abs, gaps)) < _CLEAR_GAP else _allowance(controls[0]).for_clear_gap
        for gaps in _gaps(case, gate, controls)
        if min(gaps) > 1 or max(gaps) < -1
    ]
    return "agrees" if not needs else "disagrees" if len(controls) >= min(needs) else "unchecked"


def _gaps(case: Case, gate: Gate, controls: Sequence[Control]) -> Iterator[list[float]]:
    """Yield, for each thing that is checked, how far each control lies from the pairs, in tolerances."""
    allowance = _allowance(controls[0])
    machine = min(allowance.machine, fmean(map(_machine_error, controls)))
    checked = {metric.metric: metric for metric in samples.of_pairs(case, [control.trial for control in controls])}
    for planned in samples.of_case(case):
        test = comparison.prepare(planned, gate, case.allocation.threshold or DEFAULT_THRESHOLD)
        control, is_paired = checked.get(planned.metric), len(planned.sides) > 1
        if control is None or not control.is_complete:
            continue
        if planned.metric == TIME and (allowance is _WAITING or not is_paired):
            yield _scaled(planned.logs()[-1], control.logs()[-1], allowance.level, allowance.forks, machine)
        if not (is_paired and (test.gated or planned.metric == TIME)):
            continue
        if planned.metric == RETAINED:
            yield [math.inf if comparison.grows_alone(comparison.prepare(control, gate, DEFAULT_THRESHOLD)) else 0]
        elif not planned.is_complete:  # The pairs are too short for a percentile that the declared run has.
            yield [0 if planned.metric == ALLOCATION else math.inf]
        else:
            changes, least = planned.log_changes(), _least_gap(test.samples, test.limit)
            least = max(least, _PART_OF_CHANGE * abs(fmean(changes)))
            both = fmean(changes), fmean(control.log_changes())
            if case.evidence.threads > 1 and allowance is not _WAITING and min(both) > _CONTENDED_SLOWDOWN:
                least = max(least, _PART_OF_CONTENDED_SLOWDOWN * max(both))
            yield _scaled(changes, control.log_changes(), least, allowance.forks, machine)


def _least_gap(planned: Samples, limit: float) -> float:
    """Return the least tolerance. Allocation's logarithm has an offset, on which its limit is at most a doubling."""
    return math.log1p(min(1, limit) if planned.metric == ALLOCATION else limit)


def _scaled(pairs: list[float], controls: list[float], least: float, forks: float, machine: float) -> list[float]:
    """Return each control's distance from the mean of the pairs, in tolerances."""
    stdev = t_interval.stdev(pairs) if len(pairs) > 2 else forks
    tolerance = max(least, _ERRORS * math.hypot(stdev, machine))
    return [(value - fmean(pairs)) / tolerance for value in controls]


def _allowance(control: Control) -> _Allowance:
    if all(is_waiting(fork.cpu_demand) for fork in control.trial.forks):
        return _WAITING
    return _BUSY_TOGETHER if control.plan.schedule == "together" else _BUSY_IN_TURN


def _machine_error(control: Control) -> float:
    """Return a control's standard error. The median step between iterations is about their stdev, and skips shifts."""
    *base, head = (np.log(np.maximum(costs.turn_costs(fork), 1e-30)) for fork in control.trial.forks)
    series = head - base[0] if base else head
    return float(np.median(np.abs(np.diff(series)))) / math.sqrt(len(series)) if len(series) > 1 else math.inf
