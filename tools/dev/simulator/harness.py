"""A harness whose cases are simulated, and are measured by the sampler of JMH's cases."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchwhy.config.suite_names import SourceNames
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.sampling import screening
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.jmh.suite.source_names import JmhSourceNames
from benchwhy.measure.sampler import Sampler
from benchwhy.model.case import Candidate, Case, CaseSpec
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import Gate
from benchwhy.model.reach import Impact, Reach
from benchwhy.model.run import Side
from benchwhy.profiler.profile_job import ProfileJob
from dev.simulator.computer import SimulatedComputer
from dev.simulator.driver import SimulatedDriver, side_names
from dev.simulator.workloads import SimulatedBenchmark


class SimulatedHarness(Harness):
    """Simulated benchmarks. Building and tracing them takes no time, and each case has random numbers of its own."""

    can_screen = True
    can_use_lanes = True

    def __init__(
        self, request: HarnessRequest, benchmarks: Sequence[SimulatedBenchmark], computer: SimulatedComputer, seed: int
    ) -> None:
        super().__init__(request, [], compares=True)
        self.sides = [Side(name, jmh="simulated") for name in side_names(2)]
        self._specs = [
            CaseSpec(each.declaration.name, each.params, each.declaration.mode, [0, 1]) for each in benchmarks
        ]
        self._drivers = {
            spec.id: SimulatedDriver(benchmark, computer, Random(f"{seed} {spec.id}"), request.options)
            for spec, benchmark in zip(self._specs, benchmarks, strict=True)
        }

    def outputs(self) -> list[str]:
        """Return nothing, since nothing is built."""
        return []

    def listing(self) -> list[str]:
        """Return the names."""
        return self.names()

    def discover(self) -> list[Case]:
        """Return a case for each benchmark."""
        return [Case(spec) for spec in self._specs]

    def names(self) -> list[str]:
        """Return the benchmarks' names."""
        return sorted({spec.benchmark for spec in self._specs})

    @classmethod
    def names_in(cls, checkout: Path) -> SourceNames:
        """Return the benchmarks of any sources that the folder has."""
        return JmhSourceNames(checkout)

    @property
    def source_names(self) -> SourceNames:
        """The benchmarks of any sources that the project's folder has."""
        return self.names_in(self.request.project.folder)

    def find_reached(self, discovered: Sequence[Candidate]) -> None:
        """Give each case the changes that its benchmark lists."""
        for case in discovered:
            changes = self._drivers[case.id].benchmark.changes
            case.impact = Impact(Reach.of("runs" if changes else "none", changes), list(changes))

    def expected_seconds(self, discovered: Candidate) -> float:
        """Estimate as for a real case whose trace has shown how long it takes to start."""
        driver = self._drivers[discovered.id]
        return screening.expected_seconds(driver.launches[-1], self.request.measuring, _start_seconds(driver))

    def screen(self, case: Case, _folder: Path, _number: int) -> float | None:
        """Measure one brief pair."""
        driver = self._drivers[case.id]
        return screening.screen(driver, self.request.measuring)

    def sampler(self, case: Case, _folder: Path, _number: int, gate: Gate) -> Sampler | None:
        """Return the real sampler, on simulated forks."""
        return ForkSampler(case, self._drivers[case.id], self.request.measuring, gate) if case.is_due else None

    def check_profile(self, _modes: Sequence[str]) -> None:
        """Refuse every mode."""
        raise UserError("A simulated fork has no stacks to profile.")

    def profile(self, job: ProfileJob) -> None:
        """Refuse the job."""
        self.check_profile([job.profile.mode])


def _start_seconds(driver: SimulatedDriver) -> float:
    base = driver.benchmark.sides[0]
    return base.start_seconds + base.setup_seconds
