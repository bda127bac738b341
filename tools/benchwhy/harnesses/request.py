"""What a task was asked."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.config import quantities
from benchwhy.config.measurement import MeasurementOptions, Timeouts
from benchwhy.config.selection import Selection, thresholds
from benchwhy.config.settings import Project
from benchwhy.harnesses.jmh.options import JmhOptions
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import Gate
from benchwhy.model.run import Case, Shard
from benchwhy.system import jdk
from benchwhy.system.jdk import Jdk
from benchwhy.text.messages import Messages


@dataclass(frozen=True)
class Request:
    """The flags that the tasks share. `thresholds` are a suite's, by selector.

    What follows `--` is in `options` for JMH, and in `arguments` for any other harness. Only JMH needs a JDK.
    With `resume`, the run in `output` goes on. With `tracking`, processes get the lock-order agent.
    """

    project: Project
    jdks: list[Jdk] = field(default_factory=list)
    output: Path | None = None
    selection: Selection = field(default_factory=Selection)
    options: JmhOptions = field(default_factory=JmhOptions)
    measuring: MeasurementOptions = field(default_factory=MeasurementOptions)
    messages: Messages = field(default_factory=lambda: Messages("en"))
    build_jdk: Jdk | None = None
    thresholds: dict[str, float] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    timeouts: Timeouts = field(default_factory=Timeouts)
    resume: bool = False
    tracking: bool = False
    shard: Shard | None = None
    gate: Gate = field(default_factory=Gate)

    def conditions(self, toolchain: str = "") -> str | None:
        """Return what changes every score, besides the code, the JDK and a JMH fork's own flags."""
        options = [word for each in self.options.passed.items() if each[0] not in {"-tu", "-to", "-t"} for word in each]
        variables = [f"{name}={os.environ[name]}" for name in jdk.JVM_VARIABLES if os.environ.get(name)]
        words = [*(options if self.project.harness == "jmh" else self.arguments), *variables]
        return f"{toolchain} {shlex.join(words)}".strip() or None

    def set_thresholds(self, cases: Sequence[Case], names: Sequence[str], default: float) -> None:
        """Give each case the suite's threshold for it, or else the default. `names` are all known benchmarks."""
        # A shard may know only the names that its own programs printed.
        known = [key for key in self.thresholds if not self.shard or Selection([key]).wants_any(names)]
        own = thresholds(names, {key: self.thresholds[key] for key in known})
        for case in cases:
            case.threshold = own.get(case.benchmark, default)

    def count(self, flag: str, text: str | None, least: int) -> int | None:
        """Return the number of pairs or forks that a flag asks for, or else JMH's -f."""
        given = None if text is None else quantities.count(text, flag, least, 2000)
        if given and self.options.forks not in {None, given}:
            raise UserError(f"{flag} {given} and JMH's -f {self.options.forks} disagree. Give one of them.")
        if not given and self.options.forks:
            return quantities.count(str(self.options.forks), "JMH's -f", least, 2000)
        return given
