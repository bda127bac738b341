"""Deadlock detection for one case."""

import atexit
import shutil
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from benchwhy.config.measurement import Timeouts
from benchwhy.deadlock import agent, go_output
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.model.deadlocks import LockFinding, add_new_findings


@dataclass(frozen=True)
class DeadlockMonitor:
    """A watchdog, the agent's jar if locks are tracked, and what the case's processes have found so far."""

    watchdog: Watchdog = field(default_factory=lambda: Watchdog(Timeouts()))
    agent_jar: Path | None = None
    findings: list[LockFinding] = field(default_factory=list)

    def jvm_flags(self, log: Path) -> list[str]:
        """Return the flags for a JVM with that log. There are none unless locks are tracked."""
        return [agent.flag(self.agent_jar, _findings_file(log))] if self.agent_jar else []

    def collect(self, log: Path, tree: Path | None, printed: str = "") -> None:
        """Add the findings of a process that has ended."""
        add_new_findings(self.findings, go_output.findings(printed))
        if self.agent_jar:
            add_new_findings(self.findings, agent.findings(_findings_file(log), tree))


@cache
def _findings_file(log: Path) -> Path:
    """Return the agent's output file. Its thread names are not redacted, so it stays out of the run's folder."""
    folder = tempfile.mkdtemp(prefix="benchwhy-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder, f"{log.stem}-locks.jsonl")
