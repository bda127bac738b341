"""What a harness is asked to build and run."""

import os
import shlex
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.config.jmh_options import JmhOptions
from benchwhy.config.measurement import MeasurementOptions, Timeouts
from benchwhy.config.selection import Selection
from benchwhy.config.settings import Project
from benchwhy.model.metrics import Comparison
from benchwhy.system.jdk import JVM_VARIABLES, Jdk


@dataclass(frozen=True)
class HarnessRequest:
    """The selected benchmarks of a project, and how to run them.

    `arguments` are what follows `--`, and `options` are JMH's reading of them. Only JMH needs `jdks`. With `tracking`,
    processes get the lock-order agent. `traces` and `builds` are folders that take the place of the cache.
    """

    project: Project
    selection: Selection = field(default_factory=Selection)
    jdks: list[Jdk] = field(default_factory=list)
    is_java_named: bool = False  # If not, another JDK is measured where the default cannot run the classes.
    build_jdk: Jdk | None = None
    arguments: list[str] = field(default_factory=list)
    options: JmhOptions = field(default_factory=JmhOptions)
    measuring: MeasurementOptions = field(default_factory=MeasurementOptions)
    timeouts: Timeouts = field(default_factory=Timeouts)
    tracking: bool = False
    traces: Path | None = None
    builds: Path | None = None
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)  # It marks the builds that this run makes.


def conditions(arguments: Sequence[str], toolchain: str = "") -> str | None:
    """Return a side's conditions: the toolchain, arguments and JVM variables that change every score."""
    variables = [f"{name}={os.environ[name]}" for name in JVM_VARIABLES if os.environ.get(name)]
    return f"{toolchain} {shlex.join([*arguments, *variables])}".strip() or None


@dataclass(frozen=True)
class ExplainOptions:
    """What to explain. Files go into `folder`, which is inside the run's `root`.

    With a `verdict`, the change in its metric is known to be real. Otherwise the profiled pairs must show one, in
    `metric` if that is given. If the explanation stands `alone`, those pairs become the case's.
    """

    root: Path
    folder: Path
    verdict: Comparison | None = None
    metric: str | None = None
    pairs: int | None = None
    alone: bool = False
