"""Plans that run as JMH would: for a case's own pairs, and for the controls of a shorter plan."""

from collections.abc import Sequence

from benchwhy.analysis import agreement
from benchwhy.jmh.sampling import iterations, sharing
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, PilotPlan
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.case import Case
from benchwhy.model.measurements import ForkResult
from benchwhy.model.metrics import Verdict
from benchwhy.model.plan import Reason

# Noise alone makes a control differ now and then, so a second one may be cut short too.
_CUT_CONTROLS = 2


def of(
    situation: Situation,
    reason: Reason,
    forks: Sequence[ForkResult] = (),
    *,
    cut: bool = False,
    is_steady: bool = False,
) -> Declared:
    """Return a declared plan. `forks` show how much of the machine the sides ask for."""
    phases = iterations.for_control(situation.head, situation.measuring)
    if cut:
        phases = iterations.cut_short(phases, situation.head, is_steady=is_steady)
    return Declared.of(reason, phases, together=sharing.can_run_declared_at_once(situation, forks))


def control(plan: PairPlan | PilotPlan | None, situation: Situation, *, cut: bool) -> Declared:
    """Return the plan of the next control."""
    is_steady = isinstance(plan, Lockstep) and plan.steady
    return of(situation, Reason.CONTROL, latest_forks(plan, situation), cut=cut, is_steady=is_steady)


def may_cut(case: Case, verdict: Verdict | None) -> bool:
    """Tell whether a case's next control may end early, given the verdict of its pairs."""
    return agreement.may_rest_on_cut(case, verdict) and len(case.evidence.controls) < _CUT_CONTROLS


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
