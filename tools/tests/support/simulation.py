"""A whole comparison of simulated forks, under the real scheduler, verdicts and status, and on a simulated clock."""

import math
from dataclasses import dataclass

from benchwhy.analysis import agreement, false_alarms, judgement, summary
from benchwhy.measure import budget, scheduler
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Control, ForkPair, ForkResult, GroupMember
from benchwhy.model.metrics import Gate
from benchwhy.model.plan import Heap, Plan
from benchwhy.model.reach import Reach
from benchwhy.system.clock import Clock
from benchwhy.system.lanes import Lanes
from tests.support import synthetic

SHORT = Plan("lockstep", "short-turns", 0.009, 2, needs_control=True)
DECLARED = Plan("together", "control-differs", 1, 10, warmup_iterations=5, heap=Heap(own=True))


@dataclass
class Benchmark:
    """Each draw is a pair's log change in time, or in time and then in each member of a group.

    `declared` has the draws of forks that run as in JMH. Without them, the short pairs need no control.
    """

    draws: object
    declared: object = None
    changes: tuple = ("Work.run",)
    pair_seconds: float = 3
    declared_seconds: float = 15
    expected_seconds: float | None = None


class SimulatedSampler:
    def __init__(self, name, benchmark, world):
        self.case = synthetic.case_with(
            f"a.B.{name}", {}, "avgt", [0, 1], threshold=0.03, expected_seconds=benchmark.expected_seconds
        )
        self.case.impact.reach, self.case.impact.changes = Reach("runs"), list(benchmark.changes)
        self._name, self._benchmark, self._world = name, benchmark, world
        self._draws = iter(benchmark.draws)
        self._declared = None if benchmark.declared is None else iter(benchmark.declared)

    @property
    def seconds_per_pair(self):
        if self.case.evidence.plan is None:
            return 0
        return (
            self._benchmark.declared_seconds
            if self.case.evidence.controls and self.case.evidence.plan.is_declared
            else self._benchmark.pair_seconds
        )

    seconds_to_next_pair = seconds_per_pair

    def seconds_per_control(self, verdict):
        return self._benchmark.declared_seconds / (2 if self._may_cut(verdict) else 1)

    def _may_cut(self, verdict):
        return verdict == "slower" and len(self.case.evidence.controls) < 2

    def add_pair(self, _room=None):
        self.case.evidence.plan = self.case.evidence.plan or (DECLARED if self._declared is None else SHORT)
        self._world.take(self._name, "pair", self.seconds_per_pair)
        is_moved = self.case.evidence.controls and self.case.evidence.plan.is_declared
        self.case.evidence.trials.append(pair(next(self._declared if is_moved else self._draws), self.seconds_per_pair))

    def check(self, verdict, _room=None):
        outcome = agreement.of(self.case, Gate(), verdict)
        if outcome == "disagrees":
            self.case.evidence.plan, self.case.evidence.trials = DECLARED, []
        elif outcome == "unchecked":
            cut = self._may_cut(verdict)
            self._world.take(self._name, "brief control" if cut else "control", self.seconds_per_control(verdict))
            self.case.evidence.controls.append(Control(DECLARED, pair(next(self._declared), 15), cut))
        return outcome not in {"agrees", "noisy"}


def pair(draw, seconds=3):
    time, *members = draw if hasattr(draw, "__len__") else [draw]

    def fork(side):
        metrics = [Metric(f"member:{at}", math.exp(side * log), "ns/op") for at, log in enumerate(members)]
        timed = GroupMember(1, [1e7 * math.exp(side * time)] * 2, [1e4] * 2)
        return ForkResult([timed], all_operations=2e4, allocated_bytes=0, jmh_bytes=0, metrics=metrics, cpu_demand=1)

    return ForkPair([fork(0), fork(1)], seconds)


class World(Clock):
    """The clock, and each step that was taken: its case, and its kind."""

    def __init__(self):
        super().__init__()
        self.seconds = 0
        self.steps = []

    def now(self):
        return self.seconds

    def take(self, name, kind, seconds):
        self.seconds += min(seconds, self.seconds_left() + 1e-9)
        self.check()
        self.steps.append((name, kind))


def compare(benchmarks, seconds=None, before=lambda _: None):
    """Return the report of a comparison with that budget, and its world. `before` may give the cases earlier pairs."""
    world = World()
    samplers = [SimulatedSampler(str(number), benchmark, world) for number, benchmark in enumerate(benchmarks)]
    run = synthetic.run(*(sampler.case for sampler in samplers), gate=Gate())
    before(samplers)
    world.seconds, world.steps = 0, []

    def judge(case):
        return judgement.judge(case, run.gate, false_alarms.spending_of(run, case, len(samplers)))

    one_lane = Lanes([[0, 1]], 0, world)
    scheduler.measure_until_decided(samplers, judge, budget.Budget(seconds, world), lambda *_: None, one_lane)
    return summary.summarise(run), world
