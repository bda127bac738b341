"""Plans that run as JMH would: for a case's own pairs, and for the controls of a shorter plan."""

from collections.abc import Sequence
from dataclasses import replace

from benchwhy.jmh.driver.declared import Iterations
from benchwhy.jmh.sampling import iterations, sharing
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, PilotPlan
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.measurements import ForkPair, ForkResult
from benchwhy.model.metrics import Verdict
from benchwhy.model.plan import Reason

# Noise alone makes a control differ now and then, so a second one may be cut short too.
_CUT_CONTROLS = 2


def of(situation: Situation, reason: Reason, forks: Sequence[ForkResult] = ()) -> Declared:
    """Return a declared plan. `forks` show how much of the machine the sides ask for."""
    return _with(iterations.for_control(situation.head, situation.measuring), situation, reason, forks)


def control(plan: PairPlan | PilotPlan | None, situation: Situation, *, cut: bool) -> Declared:
    """Return the plan of the next control."""
    phases = iterations.for_control(situation.head, situation.measuring)
    if cut:
        phases = iterations.cut_short(phases, situation.head, is_steady=_is_steady(plan))
    return _with(phases, situation, Reason.CONTROL, latest_forks(plan, situation))


def after_controls(plan: PairPlan | PilotPlan | None, situation: Situation) -> tuple[Declared, list[ForkPair]]:
    """Return the plan of a case whose controls differ from its pairs, and the controls that count as its first pairs.

    They are all that ran so, and were not picked by their results, so the error rates hold for them too.
    """
    declared = replace(control(plan, situation, cut=_is_steady(plan)), reason=Reason.CONTROL_DIFFERS)
    lengths = (declared.turns, declared.turn_seconds)
    alike = (each for each in situation.controls if (each.plan.turns, each.plan.turn_seconds) == lengths)
    return declared, [each.trial for each in alike if not each.noisy]


def may_cut(plan: PairPlan | PilotPlan | None, controls: int, verdict: Verdict | None) -> bool:
    """Tell whether the control after so many may end early: if the case is steady, or its pairs are `slower`."""
    return _is_steady(plan) or (verdict == "slower" and controls < _CUT_CONTROLS)


def latest_forks(plan: PairPlan | PilotPlan | None, situation: Situation) -> list[ForkResult]:
    """Return the forks that best show what the sides ask of the machine: a control's, unless the pairs are declared.

    Pinned turns are left out: each thaw wakes all threads and overstates the demand, though the workers work alone.
    """
    if isinstance(plan, Declared) and situation.trials:
        return situation.trials[-1].forks
    if situation.controls:
        return situation.controls[-1].trial.forks
    is_pinned = isinstance(plan, Lockstep) and plan.pinned
    return situation.trials[-1].forks if situation.trials and not is_pinned else []


def _with(phases: Iterations, situation: Situation, reason: Reason, forks: Sequence[ForkResult]) -> Declared:
    return Declared.of(reason, phases, together=sharing.can_run_declared_at_once(situation, forks))


def _is_steady(plan: PairPlan | PilotPlan | None) -> bool:
    return isinstance(plan, Lockstep) and plan.steady
