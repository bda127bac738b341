"""How much of the machine a case's next pilot, pair or control takes, and so whether other cases can run beside it."""

from collections.abc import Sequence
from statistics import pstdev

from benchwhy.analysis import costs, noise
from benchwhy.jmh.sampling import declared_plans, pilot_findings, plans, sharing
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, PilotPlan
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.evidence import Evidence
from benchwhy.model.measurements import ForkPair, ForkResult
from benchwhy.model.plan import Heap, Reason
from benchwhy.system.lanes import WHOLE_MACHINE, Claim

# What a pilot's heap is taken to come to.
_PILOT_HEAP = Heap(1 << 30)
# A lane has fewer CPUs than the collector has threads, which must not matter.
_MOST_GC_SHARE = 0.08
# Below this share of the time, no collector enlarges the heap to collect less often.
_GROWING_GC_SHARE = 0.01
# The error of a pair, as far as the machine causes it, from which the other cases may be to blame.
_DISTURBED_ERROR = 0.015
# The first pairs decide that. Later ones may have had the machine to themselves.
_TELLING_PAIRS = 6


def of(plan: PairPlan | PilotPlan | None, evidence: Evidence, situation: Situation) -> Claim:
    """Return the claim of a plan's forks. A case without a plan is taken to begin with a pilot."""
    if _needs_machine(evidence, situation):
        return WHOLE_MACHINE
    if plan is None or isinstance(plan, PilotPlan):
        return Claim(1, sharing.bytes_needed(situation, _PILOT_HEAP))
    forks = _latest_forks(plan, evidence, situation)
    if not forks or plan.reason == Reason.CONTROL_DIFFERS or any(map(_is_greedy, forks)):
        return WHOLE_MACHINE
    memory = (
        _bytes_as_declared(forks, situation)
        if isinstance(plan, Declared)
        else sharing.bytes_needed(situation, plan.heap)
    )
    if isinstance(plan, Lockstep):
        return Claim(1, memory) if plan.pinned else WHOLE_MACHINE
    demands = [fork.cpu_demand or 0 for fork in forks]
    if evidence.plan and evidence.plan.pinned:  # Each thaw wakes all threads, which overstates the demand.
        demands = [1] * len(forks)
    return Claim((sum if plans.runs_at_once(plan) else max)(demands) / sharing.MOST_DEMAND, memory)


def _needs_machine(evidence: Evidence, situation: Situation) -> bool:
    """Tell whether the case may disturb others or be disturbed, whatever its plan."""
    inspections = [each for pilot in evidence.pilots[-1:] for each in pilot.inspections]
    return any(
        (
            len(situation.launches) < 2,
            evidence.threads > 1,
            situation.head.mode == "ss",
            not all(launch.can_be_pinned for launch in situation.launches),
            situation.constraints.apart,
            situation.constraints.needs_machine,
            any(each.may_share_names for each in inspections),
            # A large state may only just fit the CPU's last cache, which all cases share.
            not all(map(pilot_findings.is_small, inspections)),
            _is_disturbed(evidence.trials[:_TELLING_PAIRS]),
        )
    )


def _latest_forks(plan: PairPlan, evidence: Evidence, situation: Situation) -> Sequence[ForkResult]:
    if forks := declared_plans.latest_forks(plan, situation):
        return forks
    if evidence.trials:
        return evidence.trials[-1].forks
    return evidence.pilots[-1].undisturbed if evidence.pilots else []


def _is_greedy(fork: ForkResult) -> bool:
    return fork.cpu_demand is None or fork.waits_for_io or fork.gc_seconds > _MOST_GC_SHARE * fork.seconds


def _bytes_as_declared(forks: Sequence[ForkResult], situation: Situation) -> int:
    """Return the memory of forks that size their own heaps. One that collects much may take all that it is allowed."""
    may_grow = any(fork.gc_seconds > _GROWING_GC_SHARE * fork.seconds for fork in forks)
    return sharing.most_bytes(situation) if may_grow else sharing.bytes_needed(situation, _PILOT_HEAP)


def _is_disturbed(pairs: Sequence[ForkPair]) -> bool:
    sources = noise.split(pairs, lockstep=True)
    return sources is not None and sources.machine**0.5 * pstdev(map(costs.log_value, pairs)) > _DISTURBED_ERROR
