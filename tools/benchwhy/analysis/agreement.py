"""Whether a case's controls, which run as JMH would, agree with the pairs of its shorter plan.

A control is one pair, so it carries all the noise of forks and machine. It is therefore run again when it differs,
and only controls that all differ count against the plan.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from benchwhy.analysis import comparison, costs, samples
from benchwhy.analysis.comparison import MetricTest
from benchwhy.analysis.samples import Samples
from benchwhy.model.case import Case
from benchwhy.model.measurements import Control, ForkPair
from benchwhy.model.metrics import ALARMS, ALLOCATION, DEFAULT_THRESHOLD, RETAINED, TIME, Gate, Verdict
from benchwhy.stats import clearing, t_interval

Agreement = Literal["agrees", "unchecked", "disagrees", "noisy"]

_WAITING_DEMAND = 0.85
_MOST_CONTROLS = 3
# A large change may be off by this part of itself.
_PART_OF_CHANGE = 0.2
# Threads that contend settle at several speeds: one new monitor cost from 74% to 245% in forks that ran as declared.
_CONTENDED_SLOWDOWN = math.log(1.4)
_PART_OF_CONTENDED_SLOWDOWN = 0.5
# One control in five exceeds this by chance and is repeated. Three must differ to change the plan.
_TOLERANCE_IN_STANDARD_ERRORS = 1.25
# A gap of this many tolerances needs fewer controls.
_CLEAR_GAP = 3
# The gap of a metric that only the controls can show.
_PAST_ANY_TOLERANCE = math.inf
# A control with a larger standard error than this agrees or differs by luck.
_USELESS_ERROR = 0.15
# A fork that was kept from its CPU for this part of the time has made far fewer calls than it would in JMH.
_STARVED_SHARE = 0.4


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


class _Noise(NamedTuple):
    """The noise of one case's controls: what their kind is allowed, and the machine's part in them."""

    allowance: _Allowance
    machine: float

    def gaps(self, pairs: list[float], controls: list[float], least: float) -> list[float]:
        """Return each control's distance from the mean of the pairs, in tolerances of `least` or more."""
        stdev = t_interval.stdev(pairs) if len(pairs) > 2 else self.allowance.forks
        tolerance = max(least, _TOLERANCE_IN_STANDARD_ERRORS * math.hypot(stdev, self.machine))
        return [(value - fmean(pairs)) / tolerance for value in controls]


def of(case: Case, gate: Gate, verdict: Verdict | None) -> Agreement:
    """Return the controls' agreement so far, given the verdict of the pairs alone. An alarm always needs a control."""
    evidence = case.evidence
    if not (evidence.plan and evidence.plan.needs_control and evidence.measured):
        return "agrees"
    if evidence.control_waiver and verdict not in ALARMS:
        return "agrees"
    # An alarm's control also shows that other cases were not its cause.
    controls = [control for control in evidence.controls if not (control.in_lane and verdict in ALARMS)]
    usable = [control for control in controls if not control.noisy]
    if verdict == "slower" and usable and _verdict(case, gate, usable) == "agrees":
        return "agrees"
    # The rest of a steady case's control would be like its start.
    outcome = _outcome(case, gate, [control for control in controls if evidence.plan.steady or not control.cut])
    # Controls that are too noisy for the size of a slowdown still confirm that there is one.
    return "agrees" if outcome == "noisy" and verdict == "slower" and shows_slowdown(case, gate) else outcome


def shows_slowdown(case: Case, gate: Gate) -> bool:
    """Tell whether the controls read a gated metric as worse by more than its threshold.

    Against pairs that are still there, a lone control counts only if it lies clearly above them.
    """
    controls = case.evidence.controls
    threshold = case.allocation.threshold
    if not (controls and threshold):
        return False
    is_lone = len(controls) == 1 and case.evidence.measured >= clearing.FEWEST_PAIRS
    if is_lone and all(max(gaps) < _CLEAR_GAP for gaps in _gaps(case, gate, controls)):
        return False
    checked = samples.of_pairs(case, [control.trial for control in controls])
    tests = (comparison.prepare(metric, gate, threshold) for metric in checked if metric.is_complete)
    return any(test.gated and comparison.reads_worse(test) for test in tests)


def is_waiting(cpu_demand: float | None) -> bool:
    """Tell whether a fork with that mean number of runnable threads spends time waiting for a clock or a peer."""
    return cpu_demand is not None and cpu_demand < _WAITING_DEMAND


def is_too_noisy(control: ForkPair) -> bool:
    """Tell whether a control scattered widely, or lost so much CPU time that it may not have come to a late change."""
    is_starved = any(sum(fork.preempted) > _STARVED_SHARE * sum(fork.roles[0].nanos) for fork in control.forks)
    return is_starved or _scatter(control) > _USELESS_ERROR


def _outcome(case: Case, gate: Gate, controls: Sequence[Control]) -> Agreement:
    """Return what some controls say. They count against the pairs only if their own noise cannot explain the gap."""
    usable = [control for control in controls if not control.noisy]
    outcome = _verdict(case, gate, usable) if usable else "unchecked"
    if outcome == "disagrees":
        error = fmean(_scatter(control.trial) for control in usable) / math.sqrt(len(usable))
        outcome = "disagrees" if _verdict(case, gate, usable, error) == "disagrees" else "unchecked"
    return "noisy" if outcome == "unchecked" and len(controls) >= _MOST_CONTROLS else outcome


def _verdict(case: Case, gate: Gate, controls: Sequence[Control], least_error: float = 0) -> Agreement:
    differing = [gaps for gaps in _gaps(case, gate, controls, least_error) if _all_differ(gaps)]
    if not differing:
        return "agrees"
    has_clear_gap = any(min(gaps) >= _CLEAR_GAP or max(gaps) <= -_CLEAR_GAP for gaps in differing)
    controls_required = _allowance(controls[0]).for_clear_gap if has_clear_gap else _MOST_CONTROLS
    if len(controls) >= controls_required:
        return "disagrees"
    return "unchecked"


def _all_differ(gaps: Sequence[float]) -> bool:
    """Tell whether no control supports the pairs.

    Small gaps in opposite directions are noise around the pairs. A clear gap is not refuted by another control's noise.
    """
    if min(gaps) > 1 or max(gaps) < -1:
        return True
    sizes = list(map(abs, gaps))
    return min(sizes) > 1 and max(sizes) >= _CLEAR_GAP


def _gaps(case: Case, gate: Gate, controls: Sequence[Control], least_error: float = 0) -> Iterator[list[float]]:
    """Yield, for each thing that is checked, how far each control lies from the pairs, in tolerances.

    The changes in time and in the gated metrics are checked. So is the score itself, where the forks wait or there is
    only one side.
    """
    allowance = _allowance(controls[0])
    machine = min(allowance.machine, fmean(map(_machine_error, controls)))
    noise = _Noise(allowance, max(least_error, machine))
    checked = {metric.metric: metric for metric in samples.of_pairs(case, [control.trial for control in controls])}
    for planned in samples.of_case(case):
        control = checked.get(planned.metric)
        if control is None or not control.is_complete:
            continue
        is_time = planned.metric == TIME
        is_paired = len(planned.sides) > 1
        if is_time and (allowance is _WAITING or not is_paired):
            yield noise.gaps(planned.logs()[-1], control.logs()[-1], allowance.level)
        test = comparison.prepare(planned, gate, case.allocation.threshold or DEFAULT_THRESHOLD)
        if not (is_paired and (test.gated or is_time)):
            continue
        if planned.metric == RETAINED or not planned.is_complete:
            yield [_PAST_ANY_TOLERANCE if _shows_what_pairs_cannot(control, gate) else 0]
        else:
            is_contended = case.evidence.threads > 1 and allowance is not _WAITING
            changes = planned.log_changes()
            least = _least_tolerance(test, fmean(changes), fmean(control.log_changes()), is_contended=is_contended)
            yield noise.gaps(changes, control.log_changes(), least)


def _shows_what_pairs_cannot(control: Samples, gate: Gate) -> bool:
    """Tell whether the controls have a leak, or a percentile for which the pairs are too short."""
    if control.metric == RETAINED:
        return comparison.grows_alone(comparison.prepare(control, gate, DEFAULT_THRESHOLD))
    return control.metric != ALLOCATION


def _least_tolerance(test: MetricTest, in_pairs: float, in_controls: float, *, is_contended: bool) -> float:
    """Return the gap between two mean log changes that is tolerated however little noise there is."""
    # Allocation's logarithm has an offset, on which its limit is at most a doubling.
    limit = min(1, test.limit) if test.samples.metric == ALLOCATION else test.limit
    least = max(math.log1p(limit), _PART_OF_CHANGE * abs(in_pairs))
    if is_contended and min(in_pairs, in_controls) > _CONTENDED_SLOWDOWN:
        return max(least, _PART_OF_CONTENDED_SLOWDOWN * max(in_pairs, in_controls))
    return least


def _allowance(control: Control) -> _Allowance:
    if all(is_waiting(fork.cpu_demand) for fork in control.trial.forks):
        return _WAITING
    return _BUSY_TOGETHER if control.plan.schedule == "together" else _BUSY_IN_TURN


def _scatter(control: ForkPair) -> float:
    """Return the standard error that the base's iterations show, which no change in the head can have caused.

    A step that both sides make alike, as when they are still warming up, is no noise.
    """
    base, *head = (np.log(np.maximum(costs.turn_costs(fork), 1e-30)) for fork in control.forks)
    steps = min((np.diff(series) for series in (base, *(each - base for each in head))), key=np.linalg.norm)
    return math.sqrt(np.mean(steps**2) / len(base)) if len(steps) > 1 else 0


def _machine_error(control: Control) -> float:
    """Return a control's standard error. The median step between iterations is about their stdev, and skips shifts."""
    *base, head = (np.log(np.maximum(costs.turn_costs(fork), 1e-30)) for fork in control.trial.forks)
    series = head - base[0] if base else head
    return float(np.median(np.abs(np.diff(series)))) / math.sqrt(len(series)) if len(series) > 1 else math.inf
