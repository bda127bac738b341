"""The driver of a case's real forks."""

import random
import select
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from benchwhy.config.settings import MetricSettings
from benchwhy.jmh.driver import threads
from benchwhy.jmh.driver.interface import ForkSettings
from benchwhy.jmh.driver.jvm_fork import JvmFork
from benchwhy.jmh.driver.launch import Launch
from benchwhy.measure.result_files import ResultFiles
from benchwhy.model.deadlocks import LockFinding
from benchwhy.model.findings import Metric
from benchwhy.store import run_store
from benchwhy.system.computer import THIS_COMPUTER, Computer


@dataclass(frozen=True)
class _ForkFiles:
    """The result files in a fork's folder, which are kept beside its log."""

    files: ResultFiles
    log: Path

    def exist(self) -> bool:
        return bool(self.files.written())

    def collect(self, pair_number: int) -> list[Metric]:
        return self.files.collect(run_store.files_folder(self.log, pair_number))


@dataclass(frozen=True)
class JmhCase:
    """A Driver: a case's launch and log file on each side, base first. `metrics` may name its result files."""

    launches: list[Launch]
    logs: list[Path]
    metrics: Mapping[str, MetricSettings] = field(default_factory=dict)
    agent_jar: Path | None = None

    @property
    def computer(self) -> Computer:
        """This process's machine."""
        return THIS_COMPUTER

    @property
    def has_same_jvm(self) -> bool:
        """Whether the sides have one JDK, environment and list of flags."""
        jvms = [(launch.jmh.jdk, launch.jmh.comparable_env, launch.comparable_flags) for launch in self.launches]
        return jvms[0] == jvms[-1]

    @property
    def lock_findings(self) -> list[LockFinding]:
        """The findings of the monitor that the sides share."""
        return self.launches[-1].monitor.findings

    @property
    def has_agent(self) -> bool:
        """Whether the agent's jar could be made."""
        return self.agent_jar is not None

    def new_seed(self) -> int:
        """Return a seed that no other pair or run has."""
        return random.getrandbits(63)

    def with_launches(self, change: Callable[[Launch], Launch]) -> Self:
        """Return a copy with each launch changed."""
        return replace(self, launches=list(map(change, self.launches)))

    def only(self, side: int) -> Self:
        """Return a copy with one side."""
        return replace(self, launches=[self.launches[side]], logs=[self.logs[side]])

    def start(self, side: int, settings: ForkSettings) -> JvmFork:
        """Start a JVM."""
        launch = self.launches[side].announcing(*settings.most_iterations)
        timer_nanos = self.launches[-1].resolved.timer_nanos if settings.scores_all_calls else 0
        return JvmFork(launch, settings, self.logs[side], side, self.agent_jar, timer_nanos)

    def watch_files(self, fork: JvmFork) -> _ForkFiles:
        """Note the state of the result files in the fork's folder."""
        return _ForkFiles(ResultFiles(self.metrics, fork.folder), self.logs[fork.side])

    def answered(self, forks: Sequence[JvmFork], seconds: float) -> list[JvmFork]:
        """Wait for the forks' pipes."""
        return select.select(forks, [], [], seconds)[0]

    def swap_cpus(self, forks: Sequence[JvmFork]) -> None:
        """Swap the workers that are known. A fork that is busy cannot be asked for them."""
        threads.swap([fork.known_workers for fork in forks])
