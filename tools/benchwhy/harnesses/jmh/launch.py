"""The command that starts one fork."""

import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote_plus

from benchwhy import cache, quantities
from benchwhy.deadlock.guard import Guard
from benchwhy.harnesses.jmh.catalog import Benchmark
from benchwhy.harnesses.jmh.driver import PACKAGE, Harness
from benchwhy.harnesses.jmh.options import JmhOptions
from benchwhy.results import Heap

_HINTS = "-XX:CompileCommandFile="
# History tells the flags that a pilot chose from the benchmark's own by their place before this one.
PRE_TOUCH = "-XX:+AlwaysPreTouch"
_INITIAL_HEAP = re.compile(
    r"-(?:Xms|XX:InitialHeapSize=|XX:MinHeapSize=|XX:InitialRAM\w+=)(\d+)([kmgt]?)", re.IGNORECASE
)
_LARGEST_HEAP = re.compile(r"-(?:Xmx|XX:MaxHeapSize=)(\d+)([kmgt]?)", re.IGNORECASE)


@dataclass(frozen=True)
class Launch:
    """One case on one side. `extra_flags` and `extra_options` are a profiler's. The sides share the guard."""

    harness: Harness
    benchmark: Benchmark
    mode: str
    params: dict[str, str]
    options: JmhOptions
    guard: Guard = field(default_factory=Guard)
    extra_flags: tuple[str, ...] = ()
    extra_options: tuple[str, ...] = ()

    @property
    def own_flags(self) -> list[str]:
        """The flags of @Fork and the build, and the user's around them. JMH itself would keep only the latter."""
        declared = (self.benchmark.prepend, self.benchmark.flags, self.benchmark.append, self.harness.build.flags)
        parts = (self.options.prepend, *declared, self.options.append, self.harness.flags)
        return [flag for part in parts for flag in part or []]

    @property
    def own_heap_bytes(self) -> int | None:
        """The initial heap, if the benchmark or the user sets one."""
        return self._bytes(_INITIAL_HEAP)

    def flags(self, heap: Heap) -> list[str]:
        """Return the effective flags. Ours come first, so that any of the benchmark's wins.

        A page that is first touched during a turn can make an allocating benchmark ten times slower.
        """
        ours = []
        if self.own_heap_bytes is None:
            size = min(heap.initial_bytes or 0, self._bytes(_LARGEST_HEAP) or sys.maxsize)
            ours = [f"-Xms{size >> 20}m"] * bool(size) + ["-XX:GCTimeRatio=2"] * heap.held
        return [*ours, PRE_TOUCH, *self.own_flags, *self.extra_flags]

    def argv(self, heap: Heap, orders: int, replies: int, log: Path) -> list[str | Path]:
        """Return the command, given the descriptors of the fork's two pipes. A crash's report goes beside the log."""
        harness = self.harness
        arguments = [
            *(f"/dev/fd/{pipe}" for pipe in (orders, replies)),
            *(self.benchmark.name, self.mode),
            *(f"{name}={value}" for name, value in self.params.items()),
            "--",
            *(part for option in self.options.passed.items() for part in option),
            *self.extra_options,
        ]
        return [
            harness.jdk.tool("java"),
            f"-XX:ErrorFile={str(log.with_suffix('')).replace('%', '%%')}-crash.log",
            # With a full heap, JMH can lose the error and wait for ever.
            "-XX:+ExitOnOutOfMemoryError",
            *self.flags(heap),
            *self.guard.jvm_flags(log),
            *harness.catalog.flags,
            *([f"{_HINTS}{self._all_hints()}"] if harness.hints.exists() else []),
            "-Djmh.ignoreLock=true",
            *("-cp", harness.classpath, f"{PACKAGE}.BenchwhyFork"),
            # Encoded, so that the JVM's locale cannot garble a parameter.
            *map(quote_plus, arguments),
        ]

    def _all_hints(self) -> Path:
        """The JVM reads only the last such file, so the benchmark's own are joined with JMH's, as JMH does."""
        own = [
            self.harness.build.workdir / flag.removeprefix(_HINTS) for flag in self.own_flags if flag.startswith(_HINTS)
        ]
        if not own:
            return self.harness.hints
        text = b"\n".join(file.read_bytes() for file in (self.harness.hints, *own))
        folder = self.harness.hints.with_name(cache.key(text))
        return cache.made_once(folder, lambda new: (new / "hints").write_bytes(text)) / "hints"

    def _bytes(self, pattern: re.Pattern[str]) -> int | None:
        variables = os.environ | self.harness.env
        early = quantities.words(variables.get(name, "") for name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"))
        flags = [*early, *self.own_flags, *quantities.words([variables.get("_JAVA_OPTIONS", "")])]
        found = [match for flag in flags if (match := pattern.match(flag))]
        return int(found[-1][1]) << 10 * " kmgt".index(found[-1][2].lower() or " ") if found else None
