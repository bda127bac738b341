"""Profiling both sides in turns, until the samples tell which methods account for the change."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchwhy.analysis import attribution, costs, suspects
from benchwhy.analysis.attribution import CostBreakdown
from benchwhy.analysis.suspects import LOOKS, Pair
from benchwhy.harnesses.jmh import fork_pair, iterations, planning
from benchwhy.harnesses.jmh.fork import Fork
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.profiling import locate, profiles
from benchwhy.harnesses.jmh.profiling.source_index import SourceIndex
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jvm import stacks
from benchwhy.model.findings import Explanation
from benchwhy.model.run import Case, ForkPair, Plan, without_package
from benchwhy.profiler import bytecode, install, recording
from benchwhy.profiler.bytecode import BytecodeReader
from benchwhy.profiler.convert import Converter
from benchwhy.store import run_store
from benchwhy.system import console
from benchwhy.system.download import UnreachableError

# After the first look, no pair is begun that would end later. The rest of two minutes is for reading the recordings.
_SECONDS = 105
_SAMPLED_SECONDS = 2.5
# Long enough that the sampler, which is frozen with its fork, is seldom cut off.
_TURN_SECONDS = 0.02
_WELL_EXPLAINED = 0.3
# The graph's weights are whole numbers. Both sides get the same scale, on which the base adds up to this.
_GRAPH_TOTAL = 100_000
_PACKAGE = re.compile(r"(?:^|(?<=;))(?:[a-z_]\w*\.)+(?=[A-Z])", re.MULTILINE)


def add(
    case: Case, jmh_case: JmhCase, request: HarnessRequest, folder: Path, number: int, pairs: int | None, *, alone: bool
) -> None:
    """Profile both sides of a case that has a plan, and add the explanation to it."""
    if case.plan is None:
        return
    head, name = jmh_case.launches[-1], without_package(case.benchmark)
    converter = Converter(install.obtain(request.project), head.jmh.jdk)
    try:
        reader = bytecode.obtain(request.project, head.jmh.jdk)
    except UnreachableError as fault:
        reader = None
        console.say("The suspects will have no file or line. {fault}", fault=fault)
    seconds = iterations.with_jmh_options(request.measuring, head).measure_seconds
    profile = DifferentialProfile(jmh_case, case.plan, converter, reader, seconds)
    explanation = profile.explain(
        pairs,
        case.pilot_seconds if alone else 0,
        lambda count: console.say("Explaining {name}: pair {count}", name=name, count=count),
    )
    graphs = profile.draw(folder / "explain" / run_store.folder_name(case, number - 1), name)
    explanation.files = {role: file.relative_to(folder).as_posix() for role, file in graphs.items()}
    case.explanation = explanation
    if alone:
        case.plan, case.trials, case.jvm_flags = profile.plan, profile.trials, profile.subject.flags(profile.plan.heap)


class DifferentialProfile:
    """One case, profiled pair after pair. `trials` are its measurements, made with the profiler attached."""

    def __init__(
        self, subject: JmhCase, plan: Plan, converter: Converter, reader: BytecodeReader | None, seconds: float | None
    ) -> None:
        self.subject = subject.with_launches(lambda each: replace(each, extra_flags=recording.jvm_flags(each.jmh.jdk)))
        launches = self.subject.launches
        if plan.reason == "short-turns":
            plan = structs.replace(plan, turn_seconds=max(plan.turn_seconds, _TURN_SECONDS))
        if not plan.own_durations:
            plan = structs.replace(plan, turns=planning.turns_for(seconds or _SAMPLED_SECONDS, plan.turn_seconds))
        self.plan = plan
        self.trials: list[ForkPair] = []
        self._converter, self._reader = converter, reader
        self._sources = [SourceIndex(launch.jmh) for launch in launches]
        self._allocation = all(recording.can_see_allocation(launch.jmh.jdk) for launch in launches)
        self._pairs: list[Pair] = []

    def explain(self, pairs: int | None, spent_seconds: float, on_pair: Callable[[int], None]) -> Explanation:
        """Profile exactly `pairs` pairs, or as many as it takes and time allows."""
        start = time.monotonic() - spent_seconds

        def has_time() -> bool:
            owed = bool(pairs) or len(self.trials) < LOOKS[0]
            return owed or time.monotonic() + self.trials[-1].seconds < start + _SECONDS

        for look in [pairs] if pairs else LOOKS:
            with recording.plain_folder() as plain:
                while len(self.trials) < look and has_time():
                    self._record(plain)
                    on_pair(len(self.trials))
                self._read(plain)
            found, leads = suspects.explain(self._pairs)
            if (leads and (found.unexplained or 0) < _WELL_EXPLAINED) or not has_time():
                break
        found.suspects = locate.suspects(leads, self._sources[0], self._sources[1], self._reader)
        found.seconds = time.monotonic() - start
        return found

    def draw(self, folder: Path, title: str) -> dict[str, Path]:
        """Write each side's stacks, scaled per operation, and the graphs of their difference.

        A graph has only the stacks of the side that it draws, so the second shows those that vanished.
        """
        scale = _GRAPH_TOTAL / sum(base.nanos for base, _ in self._pairs)
        base, head = (
            stacks.collapse(
                (one._replace(weight=one.weight * scale) for pair in self._pairs for one in pair[side].stacks),
                tiers=False,
            )
            for side in (0, 1)
        )
        if not base or not head:
            return {}
        files = {
            "gained": "diff-head.html",
            "lost": "diff-base.html",
            "base": "base.collapsed",
            "head": "head.collapsed",
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / files["base"]).write_text(base, encoding="utf-8")
        (folder / files["head"]).write_text(head, encoding="utf-8")
        # A frame's box is seldom wide enough for its package as well as its method.
        base, head = (_PACKAGE.sub("", text) for text in (base, head))
        self._converter.flame_graph(
            [base, head], folder / files["gained"], f"{title}: head against base, per operation"
        )
        self._converter.flame_graph([head, base], folder / files["lost"], f"{title}: base against head, per operation")
        return {role: folder / name for role, name in files.items()}

    def _record(self, plain: Path) -> None:
        number, events = len(self.trials), "wall=1ms" + (",alloc=1m" if self._allocation else "")

        def observer(fork: Fork, side: int) -> AbstractContextManager[None]:
            return profiles.recorded(fork, self._converter.profiler, events, plain / f"{number}-{side}.jfr")

        self.trials.append(fork_pair.measure(self.subject, self.plan, number, observer)[0])

    def _read(self, plain: Path) -> None:
        numbers = range(len(self._pairs), len(self.trials))
        files = [plain / f"{number}-{side}.jfr" for number in numbers for side in (0, 1)]
        if not files:
            return
        wall = iter(self._converter.samples(files, "wall"))
        alloc = iter(self._converter.samples(files, "alloc"))
        for number in numbers:
            base, head = (self._account(self.trials[number], side, next(wall), next(alloc)) for side in (0, 1))
            self._pairs.append((base, head))

    def _account(
        self, done: ForkPair, side: int, wall: Sequence[stacks.Sample], alloc: Sequence[stacks.Sample]
    ) -> CostBreakdown:
        fork = done.forks[side]
        allocated = sum(sample.weight for sample in alloc) if fork.allocated_bytes is None else fork.allocated_bytes
        bytes_each = allocated / max(1, fork.all_operations)
        return attribution.account(wall, alloc, costs.parts(fork), bytes_each, self._sources[side].is_own)
