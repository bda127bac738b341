"""Profiling both sides in turns, until the samples tell which methods account for the change."""

import re
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchwhy.analysis import attribution, costs, suspects
from benchwhy.analysis.attribution import CostBreakdown
from benchwhy.analysis.suspects import INTERIM_PAIRS, Pair
from benchwhy.harnesses.jmh import fork_pair, iterations, planning
from benchwhy.harnesses.jmh.fork import Fork
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.profiling import locate, profiles
from benchwhy.harnesses.jmh.profiling.source_index import SourceIndex
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.impact import bytecode
from benchwhy.impact.bytecode import BytecodeReader
from benchwhy.jvm import stacks
from benchwhy.model.findings import Explanation
from benchwhy.model.run import Case, ForkPair, Plan, without_package
from benchwhy.profiler import install, recording
from benchwhy.profiler.convert import Converter
from benchwhy.store import run_store
from benchwhy.system import console
from benchwhy.system.download import UnreachableError

# After the first analysis, no pair is begun that would end later. The rest of two minutes is for reading recordings.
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
    except UnreachableError as error:
        reader = None
        console.say("The suspects will have no file or line. {error}", error=error)
    seconds = iterations.with_jmh_options(request.measuring, head).measure_seconds
    profile = DifferentialProfile(jmh_case, case.plan, converter, reader, seconds)
    explanation = profile.explain(name, pairs, case.pilot_seconds if alone else 0)
    graphs = profile.draw(folder / "explain" / run_store.folder_name(case, number - 1), name)
    explanation.files = {role: file.relative_to(folder).as_posix() for role, file in graphs.items()}
    case.explanation = explanation
    if alone:
        case.plan, case.trials = profile.plan, profile.pairs
        case.jvm_flags = profile.jmh_case.flags(profile.plan.heap)


class DifferentialProfile:
    """The profiles of a case's two sides. `pairs` were measured with the profiler attached."""

    def __init__(
        self, jmh_case: JmhCase, plan: Plan, converter: Converter, reader: BytecodeReader | None, seconds: float | None
    ) -> None:
        self.jmh_case = jmh_case.with_launches(
            lambda launch: replace(launch, extra_flags=recording.jvm_flags(launch.jmh.jdk))
        )
        launches = self.jmh_case.launches
        if plan.reason == "short-turns":
            plan = structs.replace(plan, turn_seconds=max(plan.turn_seconds, _TURN_SECONDS))
        if not plan.own_durations:
            plan = structs.replace(plan, turns=planning.turns_for(seconds or _SAMPLED_SECONDS, plan.turn_seconds))
        self.plan = plan
        self.pairs: list[ForkPair] = []
        self._converter, self._reader = converter, reader
        self._sources = [SourceIndex(launch.jmh) for launch in launches]
        self._allocation = all(recording.can_see_allocation(launch.jmh.jdk) for launch in launches)
        self._breakdowns: list[Pair] = []

    def explain(self, name: str, pairs: int | None, spent_seconds: float) -> Explanation:
        """Profile exactly `pairs` pairs, or as many as it takes and time allows."""
        start = time.monotonic() - spent_seconds

        def has_time() -> bool:
            is_required = bool(pairs) or len(self.pairs) < INTERIM_PAIRS[0]
            return is_required or time.monotonic() + self.pairs[-1].seconds < start + _SECONDS

        for wanted in [pairs] if pairs else INTERIM_PAIRS:
            with recording.plain_folder() as recordings:
                while len(self.pairs) < wanted and has_time():
                    self._record(recordings)
                    console.say("Explaining {name}: pair {count}", name=name, count=len(self.pairs))
                self._read(recordings)
            explanation, candidates = suspects.explain(self._breakdowns)
            if (candidates and (explanation.unexplained or 0) < _WELL_EXPLAINED) or not has_time():
                break
        explanation.suspects = locate.suspects(candidates, self._sources[0], self._sources[1], self._reader)
        explanation.seconds = time.monotonic() - start
        return explanation

    def draw(self, folder: Path, title: str) -> dict[str, Path]:
        """Write each side's stacks, scaled per operation, and the graphs of their difference.

        A graph has only the stacks of the side that it draws, so the second shows those that vanished.
        """
        scale = _GRAPH_TOTAL / sum(base.nanos for base, _ in self._breakdowns)
        sides = [[stack for pair in self._breakdowns for stack in pair[side].stacks] for side in (0, 1)]
        scaled = ((stack._replace(weight=stack.weight * scale) for stack in samples) for samples in sides)
        base, head = (stacks.collapse(samples, tiers=False) for samples in scaled)
        if not base or not head:
            return {}
        folder.mkdir(parents=True, exist_ok=True)
        graphs = {"gained": folder / "diff-head.html", "lost": folder / "diff-base.html"}
        collapsed = {"base": folder / "base.collapsed", "head": folder / "head.collapsed"}
        collapsed["base"].write_text(base, encoding="utf-8")
        collapsed["head"].write_text(head, encoding="utf-8")
        # A frame's box is seldom wide enough for its package as well as its method.
        base, head = (_PACKAGE.sub("", text) for text in (base, head))
        self._converter.flame_graph([base, head], graphs["gained"], f"{title}: head against base, per operation")
        self._converter.flame_graph([head, base], graphs["lost"], f"{title}: base against head, per operation")
        return graphs | collapsed

    def _record(self, recordings: Path) -> None:
        number, events = len(self.pairs), "wall=1ms" + (",alloc=1m" if self._allocation else "")

        def observer(fork: Fork, side: int) -> AbstractContextManager[None]:
            return profiles.recorded(fork, self._converter.profiler, events, recordings / f"{number}-{side}.jfr")

        self.pairs.append(fork_pair.measure(self.jmh_case, self.plan, number, observer)[0])

    def _read(self, recordings: Path) -> None:
        numbers = range(len(self._breakdowns), len(self.pairs))
        files = [recordings / f"{number}-{side}.jfr" for number in numbers for side in (0, 1)]
        if not files:
            return
        wall = iter(self._converter.samples(files, "wall"))
        alloc = iter(self._converter.samples(files, "alloc"))
        for number in numbers:
            base, head = (self._breakdown(self.pairs[number], side, next(wall), next(alloc)) for side in (0, 1))
            self._breakdowns.append((base, head))

    def _breakdown(
        self, pair: ForkPair, side: int, wall: Sequence[stacks.Sample], alloc: Sequence[stacks.Sample]
    ) -> CostBreakdown:
        fork = pair.forks[side]
        allocated = sum(sample.weight for sample in alloc) if fork.allocated_bytes is None else fork.allocated_bytes
        bytes_per_operation = allocated / max(1, fork.all_operations)
        return attribution.break_down(wall, alloc, costs.parts(fork), bytes_per_operation, self._sources[side].is_own)
