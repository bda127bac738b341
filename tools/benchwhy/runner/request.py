"""What a task was asked, resolved from its flags and the settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.config.gates import Criteria
from benchwhy.config.judging import SettingsUse
from benchwhy.config.settings import Project
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.run import Shard
from benchwhy.runner import harness_kinds
from benchwhy.system.computer import THIS_COMPUTER, Computer


@dataclass(frozen=True)
class Output:
    """The run's folder, or None for a new one under .benchwhy/. With `resume`, the run that is there goes on."""

    folder: Path | None = None
    resume: bool = False


@dataclass(frozen=True)
class Request:
    """What to measure, how to judge it, where the results go, and which part of the cases this worker takes."""

    benchmarks: HarnessRequest
    criteria: Criteria = field(default_factory=Criteria)
    output: Output = field(default_factory=Output)
    shard: Shard | None = None
    settings_use: SettingsUse = field(default_factory=SettingsUse)
    # A simulation passes in its own of these two.
    computer: Computer = THIS_COMPUTER
    build_harness: Callable[..., Harness] = field(default=harness_kinds.build)

    @property
    def project(self) -> Project:
        """The project and its settings."""
        return self.benchmarks.project
