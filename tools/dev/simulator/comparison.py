"""The command `compare`, on simulated benchmarks."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from unittest import mock

from benchwhy.commands import compare as command
from benchwhy.config.gates import Criteria, Thresholds
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.config.settings import Project, Settings
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.metrics import DEFAULT_THRESHOLD
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.runner.request import Output, Request
from benchwhy.store import run_store
from dev.simulator.computer import SimulatedComputer
from dev.simulator.harness import SimulatedHarness
from dev.simulator.workloads import SimulatedBenchmark


@dataclass(frozen=True)
class Outcome:
    """A simulated comparison: its report and what it stored. Their times are simulated."""

    report: Report
    run: Run


def compare(
    benchmarks: Sequence[SimulatedBenchmark],
    computer: SimulatedComputer | None = None,
    options: command.Options | None = None,
    measuring: MeasurementOptions | None = None,
    *,
    seed: int = 0,
    output: Path | None = None,
) -> Outcome:
    """Compare the sides of some benchmarks. The run is kept only if it has an `output` folder."""
    computer = computer or SimulatedComputer(seed=seed)
    printed = StringIO()
    with tempfile.TemporaryDirectory(prefix="benchwhy-") as scratch:
        home = Path(scratch)
        folder = output or home / "run"
        asked = HarnessRequest(Project(home, home, Settings()), measuring=measuring or MeasurementOptions())
        harness = SimulatedHarness(asked, benchmarks, computer, seed)
        criteria = Criteria(thresholds=Thresholds(DEFAULT_THRESHOLD))
        request = Request(asked, criteria, Output(folder), computer=computer, build_harness=lambda *_, **__: harness)
        # Simulated timings must stay out of the user's cache.
        own_cache = mock.patch.dict(os.environ, BENCHWHY_CACHE=str(home / "cache"))
        with own_cache, redirect_stdout(printed), redirect_stderr(printed):
            report = command.compare(request, [], options or command.Options())
        return Outcome(report, run_store.load(folder))
