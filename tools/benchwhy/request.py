"""What a task was asked."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy import quantities
from benchwhy.build.jdk import Jdk
from benchwhy.deadlock.watchdog import Patience
from benchwhy.errors import UserError
from benchwhy.harnesses.jmh.options import JmhOptions
from benchwhy.measure.selection import Selection, thresholds
from benchwhy.measure.wishes import Wishes
from benchwhy.model.metrics import Gate
from benchwhy.report.words import Words
from benchwhy.results import Case, Shard
from benchwhy.settings import Project


@dataclass(frozen=True)
class Variant:
    """What one side alone is given: a JDK, JVM flags and variables for its forks, and properties for its build."""

    jdk: Jdk | None = None
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(str(self))

    def __str__(self) -> str:
        assigned = [f"{name}={value}" for name, value in (*self.env.items(), *self.properties.items())]
        return " ".join([f"JDK {self.jdk.version}" if self.jdk else "", shlex.join(self.flags + assigned)]).strip()


@dataclass(frozen=True)
class Ref:
    """A commit, branch or tag, a pull request, or a jar that is built already. None of them means the working tree.

    A base with `overlay` gets the head's benchmarks.
    """

    name: str | None = None
    pull_request: int | None = None
    jar: str | None = None
    variant: Variant = field(default_factory=Variant)
    overlay: bool = False

    def describe(self, name: str) -> str:
        """Return what a side is called, given what its source is."""
        return f"{name} with {self.variant}" if self.variant else name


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
    wishes: Wishes = field(default_factory=Wishes)
    words: Words = field(default_factory=lambda: Words("en"))
    build_jdk: Jdk | None = None
    thresholds: dict[str, float] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    patience: Patience = field(default_factory=Patience)
    resume: bool = False
    tracking: bool = False
    shard: Shard | None = None
    gate: Gate = field(default_factory=Gate)

    def conditions(self, toolchain: str = "") -> str | None:
        """Return what changes every score, besides the code, the JDK and a JMH fork's own flags."""
        options = [word for each in self.options.passed.items() if each[0] not in {"-tu", "-to", "-t"} for word in each]
        variables = [f"{name}={os.environ[name]}" for name in quantities.JVM_VARIABLES if os.environ.get(name)]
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
