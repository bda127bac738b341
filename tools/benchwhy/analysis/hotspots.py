"""The rankings that make a profile readable without a graph."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Frame, Sample
from benchwhy.model.findings import RankingRow

_ROWS = 15
_CALLERS = 3
_TIERS = {"j": "C2", "1": "C1", "0": "interpreter"}
_JVM_WORK = {
    "[JVM: JIT compiler]": re.compile("C[12] Compiler|JVMCI"),
    "[JVM: garbage collector]": re.compile("GC|G1|Gang worker|ZWorker|ZDriver|Shenandoah|VM Thread"),
}

# Gives the rows that a sample counts for, each with its source: a caller, a thread or a class.
_Keys = Callable[[Sample], Iterable[tuple[str, str | None]]]


def relevant(samples: Iterable[Sample], mode: str) -> list[Sample]:
    """Keep the stacks that run the user's code and, for the CPU, one frame each for the collector and the JIT."""
    kept = []
    for sample in samples:
        # The last frame of a lock or allocation sample names a class, which is not code that ran.
        code = sample._replace(frames=sample.frames[:-1]) if mode in {"lock", "alloc"} else sample
        if trimmed := stacks.from_users_code(code):
            kept.append(sample._replace(frames=sample.frames[len(code.frames) - len(trimmed.frames) :]))
        elif mode == "cpu" and not any(frame.is_java for frame in sample.frames):
            names = [name for name, threads in _JVM_WORK.items() if threads.match(sample.thread)]
            kept += [sample._replace(frames=(Frame(name, 0, ""),)) for name in names]
    return kept


def rankings(samples: Sequence[Sample], mode: str) -> dict[str, list[RankingRow]]:
    """Rank relevant samples in the ways that suit their mode."""
    keys_by_ranking: dict[str, _Keys] = {"self": _by_self, "total": _by_total}
    if mode == "lock":
        keys_by_ranking = {
            "locks": _by_class,
            "waiters": lambda sample: [(_site(sample), sample.thread.rpartition("-jmh-")[2])],
        }
    elif mode == "alloc":
        keys_by_ranking = {"sites": lambda sample: [(_site(sample), sample.frames[-1].name)], "types": _by_class}
    return {name: _rank(samples, keys) for name, keys in keys_by_ranking.items()} if samples else {}


def by_tier(wall: Sequence[Sample]) -> dict[str, list[RankingRow]]:
    """Rank the pieces of code that the workers ran: each a method with its tier, and the methods inlined into it."""

    def keys(sample: Sample) -> list[tuple[str, str | None]]:
        frames = [frame for frame in sample.frames if frame.is_java]
        root = next(frame for frame in reversed(frames) if _is_physical(frame))
        inlined = None if frames[-1] is root else stacks.readable(frames[-1].name)
        return [(f"{stacks.readable(root.name)} ({_TIERS[root.tier]})", inlined)]

    running = [sample for sample in wall if sample.is_workers and any(map(_is_physical, sample.frames))]
    return {"compiled": _rank(running, keys)} if running else {}


def _is_physical(frame: Frame) -> bool:
    return frame.is_java and frame.tier in _TIERS


def _by_self(sample: Sample) -> list[tuple[str, str | None]]:
    """Count a sample for its last Java method, since Thread.sleep says more than a native futex does."""
    methods = _methods(sample)
    caller = next((frame for frame in reversed(methods) if frame.is_users), methods[-1])
    return [(stacks.readable(methods[-1].name), None if caller is methods[-1] else stacks.readable(caller.name))]


def _by_total(sample: Sample) -> list[tuple[str, str | None]]:
    return [(name, None) for name in dict.fromkeys(stacks.readable(frame.name) for frame in _methods(sample))]


def _methods(sample: Sample) -> list[Frame]:
    shown = [frame for frame in sample.frames if frame.is_java and not frame.is_jmh and "$$Lambda" not in frame.name]
    return shown or [sample.frames[0]]


def _by_class(sample: Sample) -> list[tuple[str, str | None]]:
    return [(sample.frames[-1].name, _site(sample))]


def _site(sample: Sample) -> str:
    frame = next(frame for frame in reversed(sample.frames[:-1]) if frame.is_users)
    return stacks.readable(frame.name) + (f":{frame.line}" if frame.line else "")


def _rank(samples: Sequence[Sample], keys: _Keys) -> list[RankingRow]:
    amounts: dict[str, float] = defaultdict(float)
    sources: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for sample in samples:
        for name, source in keys(sample):
            amounts[name] += sample.weight
            if source:
                sources[name][source] += sample.weight
    total = sum(sample.weight for sample in samples) or 1
    names = _largest(amounts, _ROWS)
    return [RankingRow(name, amounts[name], amounts[name] / total, _largest(sources[name], _CALLERS)) for name in names]


def _largest(amounts: dict[str, float], count: int) -> list[str]:
    return sorted(amounts, key=lambda name: -amounts[name])[:count]
