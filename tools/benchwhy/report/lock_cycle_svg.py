"""A cycle of threads and locks as SVG: threads on the left, and on the right the lock that each holds."""

from collections.abc import Sequence
from xml.etree import ElementTree as ET

from benchwhy.report import svg

_ROW, _BOX_WIDTH, _BOX_HEIGHT, _MARGIN, _LETTERS = 84, 320, 34, 10, 42
_LEFT, _RIGHT = _MARGIN + _BOX_WIDTH, svg.WIDTH - _MARGIN - _BOX_WIDTH


def draw(cycle: Sequence[tuple[str, str]], holds: str, wants: str) -> str:
    """Draw a cycle. Each entry is a thread and the lock that it holds, and each thread wants the next entry's lock."""
    legend = _ROW * len(cycle) - _MARGIN
    root = svg.canvas(legend + 2 * _MARGIN, "ring")
    middles = [_MARGIN + _BOX_HEIGHT / 2 + _ROW * row for row in range(len(cycle))]
    for row, (thread, lock) in enumerate(cycle):
        _box(root, _MARGIN, middles[row], thread, corner=_BOX_HEIGHT / 2)
        _box(root, _RIGHT, middles[row], lock, corner=3)
        _arrow(root, "base", (_LEFT, middles[row] - 6), (_RIGHT, middles[row] - 6))
        _arrow(root, "slower", (_LEFT, middles[row] + 6), (_RIGHT, middles[(row + 1) % len(cycle)] + 8))
    for x, style, label in ((_LEFT - 60, "base", holds), (_RIGHT - 80, "slower", wants)):
        _arrow(root, style, (x, legend), (x + 50, legend))
        svg.add(root, "text", "", label, x=x + 58, y=legend + 4)
    return ET.tostring(root, encoding="unicode")


def _box(root: ET.Element, x: float, middle: float, text: str, *, corner: float) -> None:
    svg.add(root, "rect", "", x=x, y=middle - _BOX_HEIGHT / 2, width=_BOX_WIDTH, height=_BOX_HEIGHT, rx=corner)
    svg.add(root, "text", "name", svg.shortened(text, _LETTERS), x=x + _BOX_WIDTH / 2, y=middle + 4)


def _arrow(root: ET.Element, style: str, start: tuple[float, float], end: tuple[float, float]) -> None:
    (x, y), (to_x, to_y) = start, end
    bend = (x + to_x) / 2
    svg.add(root, "path", f"line {style}", d=f"M{x} {y}C{bend} {y} {bend} {to_y} {to_x - 8} {to_y}")
    svg.add(root, "path", f"dot {style}", d=f"M{to_x} {to_y}l-10 -4v8z")
