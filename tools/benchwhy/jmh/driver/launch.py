"""The command that starts one fork."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from benchwhy.config import quantities
from benchwhy.config.jmh_options import JmhOptions
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.jmh.driver import declared
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.driver.declared import Iterations
from benchwhy.jmh.driver.host import PACKAGE, JmhBuild, preview_flags, resolve
from benchwhy.jmh.driver.replies import BenchmarkParams
from benchwhy.model import units
from benchwhy.model.plan import PRE_TOUCH, Heap
from benchwhy.system import cache, machine

_HINTS = "-XX:CompileCommandFile="
_SIZE = r"(?P<size>\d+)(?P<unit>[kmgtKMGT]?)"
_PART_OF_MEMORY = r"RAM(?:Percentage=(?P<percentage>\d+(?:\.\d+)?)|Fraction=(?P<fraction>[1-9]\d*))"
_INITIAL_HEAP = re.compile(rf"-(?:Xms|XX:InitialHeapSize=|XX:MinHeapSize=){_SIZE}|-XX:Initial{_PART_OF_MEMORY}")
_LARGEST_HEAP = re.compile(rf"-(?:Xmx|XX:MaxHeapSize=){_SIZE}|-XX:Max{_PART_OF_MEMORY}")


@dataclass(frozen=True)
class Launch:
    """One case on one side. `extra_flags` and `extra_options` are a profiler's. The sides share the monitor."""

    jmh: JmhBuild
    benchmark: Benchmark
    mode: str
    params: dict[str, str]
    options: JmhOptions
    monitor: DeadlockMonitor = field(default_factory=DeadlockMonitor)
    extra_flags: tuple[str, ...] = ()
    extra_options: tuple[str, ...] = ()

    @property
    def side_name(self) -> str:
        """The name of the side's build."""
        return self.jmh.name

    @property
    def can_be_pinned(self) -> bool:
        """Whether the JDK takes ActiveProcessorCount. Without that, a pinned worker would count one processor."""
        return self.jmh.jdk.takes_processor_count

    @property
    def has_jmh_profilers(self) -> bool:
        """Whether JMH is given -prof."""
        return bool(self.extra_options)

    @property
    def declared(self) -> Iterations:
        """The iterations that JMH would run. The catalog has those of the build script already."""
        return declared.iterations(self.benchmark, self.mode, self.options, self.jmh.catalog.defaults)

    @property
    def host_arguments(self) -> list[str]:
        """The case and JMH's options, as BenchwhyHost.java takes them."""
        options = [part for option in self._for_jmh.items() for part in option]
        params = [f"{name}={value}" for name, value in self.params.items()]
        return [self.benchmark.name, self.mode, *params, "--", *options, *self.extra_options]

    @property
    def _for_jmh(self) -> dict[str, str]:
        return self.jmh.options_of(self.benchmark.name) | self.options.for_jmh

    @cached_property
    def resolved(self) -> BenchmarkParams:
        """The case's settings, as its JMH resolves them."""
        return resolve(self.jmh, self.host_arguments)

    @property
    def depends_on_iteration_length(self) -> bool:
        """Whether a fixture or a collection runs around each iteration, so that the score depends on its length."""
        return self.benchmark.iteration_fixture or self.collects_around_iterations

    @property
    def collects_around_iterations(self) -> bool:
        """Whether JMH is given -gc true. It reads every other word as false, `yes` too."""
        return self._for_jmh.get("-gc", "").lower() == "true"

    def announcing(self, warmup_count: int, measure_count: int) -> "Launch":
        """Return a launch whose BenchmarkParams announce at least so many iterations, if a fixture can count them."""
        own_warmup = self.declared.warmup.iterations
        own_measured = self.declared.measurement.iterations
        is_within = warmup_count <= own_warmup and measure_count <= own_measured
        if is_within or not self.benchmark.iteration_fixture:
            return self
        options = replace(
            self.options,
            warmup_count=max(warmup_count, own_warmup),
            measure_count=max(measure_count, own_measured),
        )
        return replace(self, options=options)

    @property
    def user_flags(self) -> list[str]:
        """The flags of @Fork, and the user's around them.

        As in JMH, each list of the build's replaces that of @Fork, and -jvmArgs replaces its `jvmArgs`. Without
        any of those, a fork inherits the flags of the JVM in which the build would start JMH.
        """
        annotated = self.benchmark
        built = self.jmh.flags_of(annotated.name)
        given = self.options
        parts = (
            preview_flags(self.jmh.build),
            given.prepend,
            built.get("jvmArgsPrepend") or annotated.prepend,
            given.flags or built.get("jvmArgs") or annotated.flags or built.get("inherited"),
            built.get("jvmArgsAppend") or annotated.append,
            given.append,
            self.jmh.flags,
        )
        return [flag for part in parts for flag in part or []]

    @property
    def comparable_flags(self) -> list[str]:
        """The user's flags without the build's own folder, which differs between any two sides."""
        tree = self.jmh.build.tree
        return [flag.replace(str(tree.parent), "") if tree else flag for flag in self.user_flags]

    @property
    def all_user_flags(self) -> list[str]:
        """The user's flags, with those that the JVM reads from its variables, in the order in which it does."""
        variables = os.environ | self.jmh.env
        early = quantities.jvm_flags(variables.get(name, "") for name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"))
        return [*early, *self.user_flags, *quantities.jvm_flags([variables.get("_JAVA_OPTIONS", "")])]

    @property
    def user_heap_bytes(self) -> int | None:
        """The initial heap, if the benchmark or the user sets one."""
        return self._heap_bytes(_INITIAL_HEAP)

    @property
    def largest_heap_bytes(self) -> int:
        """The size to which the heap can grow. HotSpot's default is a quarter of the memory."""
        return self._heap_bytes(_LARGEST_HEAP) or max(machine.describe().memory_bytes // 4, self.user_heap_bytes or 0)

    def flags(self, heap: Heap) -> list[str]:
        """Return the effective flags. Those for the heap come first, so that the benchmark's flags override them.

        A page that is first touched during a turn can make an allocating benchmark ten times slower.
        """
        if heap.own:
            return [*self.user_flags, *self.extra_flags]
        heap_flags = []
        if self.user_heap_bytes is None:
            largest = self._heap_bytes(_LARGEST_HEAP) or sys.maxsize
            if size := min(heap.initial_bytes or 0, largest):
                heap_flags.append(f"-Xms{size >> 20}m")
            if heap.held:
                heap_flags.append("-XX:GCTimeRatio=2")
        return [*heap_flags, PRE_TOUCH, *self.user_flags, *self.extra_flags]

    @property
    def jmh_flags(self) -> list[str]:
        """The flags that JMH adds to the user's: its blackholes and its compiler hints."""
        return [*self.jmh.catalog.flags, *([f"{_HINTS}{self._all_hints()}"] if self.jmh.hints.exists() else [])]

    def argv(
        self, heap: Heap, pipes: Sequence[int], log: Path, crash_file: Path, own_flags: Sequence[str]
    ) -> list[str | Path]:
        """Return the command, given the pipes for commands and replies, a file for a crash's report, and more flags."""
        jmh = self.jmh
        return [
            jmh.jdk.tool("java"),
            f"-XX:ErrorFile={str(crash_file).replace('%', '%%')}",
            # With a full heap, JMH can lose the error and wait for ever.
            "-XX:+ExitOnOutOfMemoryError",
            # HotSpot counts the CPUs of the thread that asks, which is one while a worker is pinned.
            *([f"-XX:ActiveProcessorCount={self.resolved.processors}"] if jmh.jdk.takes_processor_count else []),
            *self.flags(heap),
            *own_flags,
            *self.monitor.jvm_flags(log),
            *self.jmh_flags,
            *("-cp", jmh.classpath, f"{PACKAGE}.BenchwhyFork"),
            *(f"/dev/fd/{pipe}" for pipe in pipes),
        ]

    def _all_hints(self) -> Path:
        """Return one file with JMH's and the benchmark's compiler hints, as JMH does. The JVM reads only the last."""
        paths = [flag.removeprefix(_HINTS) for flag in self.user_flags if flag.startswith(_HINTS)]
        if not paths:
            return self.jmh.hints
        text = b"\n".join(file.read_bytes() for file in (self.jmh.hints, *map(self.jmh.build.workdir.joinpath, paths)))
        folder = self.jmh.hints.with_name(cache.fingerprint(text))
        return cache.get_or_make(folder, lambda new: (new / "hints").write_bytes(text)) / "hints"

    def _heap_bytes(self, pattern: re.Pattern[str]) -> int | None:
        matches = [match for flag in self.all_user_flags if (match := pattern.match(flag))]
        # A size wins over a part of the memory, wherever it stands.
        last = max(reversed(matches), key=lambda match: bool(match["size"]), default=None)
        if last is None:
            return None
        if last["size"]:
            return int(last["size"]) * units.multiple(last["unit"], binary=True)
        part = float(last["percentage"]) / 100 if last["percentage"] else 1 / int(last["fraction"])
        return int(part * machine.describe().memory_bytes)
