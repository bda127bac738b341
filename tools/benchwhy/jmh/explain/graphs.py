"""The files of an explanation: each side's stacks, and the flame graphs of their difference."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Sample
from benchwhy.profiler.convert import Converter

# The graph's weights are whole numbers. Both sides get the same scale, on which the larger adds up to this.
_TOTAL = 100_000
_PACKAGE = re.compile(r"(?:^|(?<=;))(?:[a-z_]\w*\.)+(?=[A-Z])", re.MULTILINE)


def write(sides: Sequence[Sequence[Sample]], converter: Converter, folder: Path, title: str) -> dict[str, Path]:
    """Write the files for stacks that are scaled per operation, and return them by role.

    A graph has only the stacks of the side that it draws, so the second shows those that vanished.
    """
    scale = _TOTAL / (max(sum(sample.weight for sample in samples) for samples in sides) or 1)
    scaled = [[sample._replace(weight=sample.weight * scale) for sample in samples] for samples in sides]
    base, head = (stacks.collapse(samples, tiers=False) for samples in scaled)
    if not base or not head:
        return {}
    folder.mkdir(parents=True, exist_ok=True)
    files = {"base": folder / "base.collapsed", "head": folder / "head.collapsed"}
    files["base"].write_text(base, encoding="utf-8")
    files["head"].write_text(head, encoding="utf-8")
    graphs = {
        "gained": ("head", [base, head], "head against base"),
        "lost": ("base", [head, base], "base against head"),
    }
    if len({sample.thread for sample in scaled[1]}) > 1:
        by_thread = [stacks.collapse(map(stacks.under_thread, samples), tiers=False) for samples in scaled]
        graphs["threads"] = ("threads", by_thread, "head against base")
    for role, (name, texts, direction) in graphs.items():
        files[role] = folder / f"diff-{name}.html"
        # A frame's box is seldom wide enough for its package as well as its method.
        converter.flame_graph(
            [_PACKAGE.sub("", text) for text in texts], files[role], f"{title}: {direction}, per operation"
        )
    return files
