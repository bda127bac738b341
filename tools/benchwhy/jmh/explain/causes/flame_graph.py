"""The frames of a differential flame graph that is small enough to store and to draw in a page."""

from collections import defaultdict
from collections.abc import Sequence

from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Sample
from benchwhy.model.findings import FlameFrame

_LEAST_PART = 0.01
_DEEPEST = 40


def frames(base: Sequence[Sample], head: Sequence[Sample]) -> list[FlameFrame]:
    """Return the Java frames that are wide enough to see on either side, each followed by its callees."""
    costs: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for side, samples in enumerate((base, head)):
        for sample in samples:
            shown = [frame for frame in sample.frames if frame.is_java and "$$Lambda" not in frame.name]
            names = tuple(stacks.readable(stacks.method_of(frame.name)) for frame in shown[:_DEEPEST])
            for depth in range(1, len(names) + 1):
                costs[names[:depth]][side] += sample.weight
    least = _LEAST_PART * max(sum(sample.weight for sample in samples) for samples in (base, head))
    return [
        FlameFrame(len(path) - 1, path[-1], *costs[path]) for path in sorted(costs) if max(costs[path]) >= least > 0
    ]
