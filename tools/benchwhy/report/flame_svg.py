"""A differential flame graph as SVG, hanging from its root."""

from collections.abc import Callable, Sequence
from xml.etree import ElementTree as ET

from benchwhy.model.findings import FlameFrame
from benchwhy.model.names import without_package
from benchwhy.report import svg

_ROW, _LETTER = 20, 7.3
_FEWEST_LETTERS = 4


def draw(frames: Sequence[FlameFrame], show: Callable[[float], str]) -> str:
    """Draw frames, each of which is followed by its callees. `show` formats a cost."""
    totals = [
        sum(cost) for cost in zip(*((frame.base, frame.head) for frame in frames if not frame.depth), strict=True)
    ]
    is_head_wider = totals[-1:] >= totals[:1]
    scale, largest = (
        svg.WIDTH / (max(totals, default=0) or 1),
        max(abs(frame.head - frame.base) for frame in frames) or 1,
    )
    shown = [
        (frame, width) for frame in frames if (width := scale * (frame.head if is_head_wider else frame.base)) >= 1
    ]
    root, starts = svg.canvas(_ROW * (1 + max((frame.depth for frame, _ in shown), default=0)), "flame"), {0: 0.0}
    for frame, width in shown:
        left, top, change = starts.get(frame.depth, 0), _ROW * frame.depth, frame.head - frame.base
        starts |= {frame.depth: left + width, frame.depth + 1: left}
        tooltip = f"{frame.name}: {show(frame.base)} → {show(frame.head)}"
        place = {"x": left, "y": top, "width": width, "height": _ROW}
        svg.add(root, "rect", "", "", "", opacity="0.18", **place)
        style, strength = "slower" if change > 0 else "base", f"{0.6 * abs(change) / largest:.2f}"
        svg.add(root, "rect", style, "", tooltip, opacity=strength, **place)
        if (letters := int((width - 6) / _LETTER)) >= _FEWEST_LETTERS:
            svg.add(root, "text", "", svg.shortened(without_package(frame.name), letters), x=left + 4, y=top + 14)
    return ET.tostring(root, encoding="unicode")
