"""One case's real sampler, on simulated forks."""

from dataclasses import replace
from random import Random

from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.measure.sampler import check_fully
from benchwhy.model.case import Allocation, Case, CaseSpec
from benchwhy.model.metrics import Gate
from dev.simulator.computer import SimulatedComputer
from dev.simulator.driver import SimulatedDriver
from dev.simulator.workloads import SimulatedBenchmark, Workload


def benchmark(head=None, *, mode="avgt", fixture=False, splits=False, threads=1, name="run", **both):
    """Both sides have some traits of a Workload, and the head some more. It declares 3 and 5 iterations of 1 s.

    Turns can lie inside the iterations of a benchmark with a `fixture` only if it `splits`.
    """
    base = Workload(**both)
    traits = {"iteration_fixture": fixture, "sees_iterations": not splits, "several_threads": threads > 1}
    declaration = Benchmark(f"a.Bench.{name}", mode, None, 3, 1, 5, 1, **traits)
    return SimulatedBenchmark([base, replace(base, **(head or {}))], declaration, threads=threads)


class Sampled:
    """A case that has had some pairs, and then the controls that they need."""

    def __init__(self, simulated, pairs=3, *, cpus=2, seed=0, checks=True, **measuring):
        sides = list(range(len(simulated.sides)))
        declared = simulated.declaration
        self.case = Case(CaseSpec(declared.name, {}, declared.mode, sides), allocation=Allocation(threshold=0.03))
        self.evidence = self.case.evidence
        self.driver = SimulatedDriver(simulated, SimulatedComputer(cpus, noise=0.02, seed=seed), Random(seed))
        self.measuring = MeasurementOptions(**measuring)
        self.sampler = ForkSampler(self.case, self.driver, self.measuring, Gate())
        self.fill(pairs)
        if checks and check_fully(self.sampler, None):
            self.fill(pairs)

    def fill(self, pairs):
        while not self.evidence.has_failed and self.evidence.measured + len(self.evidence.overruns) < pairs:
            self.sampler.add_pair()

    @property
    def plan(self):
        return self.evidence.plan

    @property
    def warnings(self):
        return {each.code for each in self.evidence.notices}

    @property
    def discards(self):
        return [each.cause for each in self.evidence.discarded]
