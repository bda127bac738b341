"""Plots as SVG without styles or scripts. The page's style sheet colours them, light or dark."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree as ET

import numpy as np
from rich.cells import cell_len

WIDTH, SIDES = 860, ("base", "head")
Numbers = Sequence[float]


class Axis(NamedTuple):
    """A range of values, and the labels of its ticks."""

    low: float
    high: float
    ticks: Mapping[Any, str]
    is_log: bool = False

    def pixels(self, values: Numbers, start: float, end: float) -> list[float]:
        """Return the positions of values between two edges. A value out of range is put on the edge."""
        scaled = np.log([self.low, self.high, *values]) if self.is_log else np.array([self.low, self.high, *values])
        return list(map(float, np.interp(scaled[2:], scaled[:2], [start, end])))


def axis(values: Numbers, label: Callable[[float], str], count: int = 4, *, is_log: bool = False) -> Axis:
    """Return an axis with about `count` round ticks. One that has to show zero is linear."""
    low, high, is_log = min(values), max(values) if any(values) else 1, is_log and min(values) > 0
    # A least span keeps a flat line flat, and labels of three digits distinct.
    margin = max(0, (0.1 if is_log else 0.04) * max(-low, high) - (high - low)) / 2
    low, high, decades = low - margin, high + margin, math.log10(high / low) if is_log else 0
    padding = (high / low) ** 0.04 if is_log else (high - low) * 0.04
    low, high = (low / padding, high * padding) if is_log else (low - padding, high + padding)
    ticks = round_numbers(low, high, count)
    if decades > 1:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)), math.ceil(decades / 6))
        ticks = [digit * 10.0**power for power in powers for digit in ((1, 2, 5) if decades < 2 else (1,))]
    return Axis(low, high, {tick: label(tick) for tick in ticks if low <= tick <= high}, is_log)


def round_numbers(low: float, high: float, count: int) -> list[float]:
    """Return about `count` numbers in a range, which are 1, 2 or 5 times a power of ten apart."""
    power, fraction = divmod(math.log10((high - low) / count), 1)
    step = 10**power * min((1, 2, 5, 10), key=lambda digit: abs(math.log10(digit) - fraction))
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Plot:
    """A chart with two axes. Its margins have room for text of size `font`. Two `sides` get a legend."""

    def __init__(self, x: Axis, y: Axis, height: float, sides: Sequence[str] = (), font: int = 12) -> None:
        self.x, self.y, self.char_width = x, y, 0.61 * font
        self.label_spans: list[tuple[float, float, float]] = []
        self.left, self.right = min(360, 12 + self.char_width * max(map(cell_len, y.ticks.values()))), WIDTH - 12
        self.top, self.bottom, self.root = font + 6, height - font - 12, canvas(height)
        for text, row in zip(y.ticks.values(), y.pixels(list(y.ticks), self.bottom, self.top), strict=True):
            add(self.root, "path", "guide", d=f"M{self.left:.1f} {row:.1f}H{self.right}")
            add(self.root, "text", "end", text, x=self.left - 6, y=row + 4)
        for tick, text in x.ticks.items():
            self.rule(tick, text, height - 6)
        legend = add(self.root, "text", "end", x=self.right - 18, y=font)
        for style, name in zip(SIDES, sides, strict=True) if len(sides) > 1 else ():
            add(legend, "tspan", style, f"● {name}", dx=18)

    def line(self, style: str, xs: Numbers, ys: Numbers, tooltip: str = "") -> None:
        """Join points with a line."""
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in self._pixels(xs, ys))
        add(self.root, "polyline", f"line {style}", tooltip=tooltip, points=points)

    def dots(self, style: str, xs: Numbers, ys: Numbers, tooltips: Iterable[str], radius: float = 4) -> None:
        """Draw a dot at each point."""
        for (x, y), tooltip in zip(self._pixels(xs, ys), tooltips, strict=True):
            add(self.root, "circle", f"dot {style}", tooltip=tooltip, cx=x, cy=y, r=radius)

    def rule(self, value: float, text: str, row: float, colour: str = "") -> None:
        """Draw a vertical line, and its label at the height `row` unless an earlier label is in the way."""
        [x], width = self.x.pixels([value], self.left, self.right), self.char_width * cell_len(text)
        style = f"marker {colour}" if colour else "guide"
        add(self.root, "path", style, tooltip=text, d=f"M{x:.1f} {self.top}V{self.bottom}")
        anchor = "end" if x + width / 2 > WIDTH else "start" if x - width / 2 < self.left - 30 else "middle"
        start = x - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
        if not any(y == row and start < right + 6 and left < start + width + 6 for y, left, right in self.label_spans):
            self.label_spans.append((row, start, start + width))
            add(self.root, "text", f"{anchor} {colour}", text, x=x, y=row)

    def render(self, style: str = "") -> str:
        """Return the SVG. `style` is its class."""
        self.root.set("class", style)
        return ET.tostring(self.root, encoding="unicode")

    def _pixels(self, xs: Numbers, ys: Numbers) -> Iterable[tuple[float, float]]:
        return zip(self.x.pixels(xs, self.left, self.right), self.y.pixels(ys, self.bottom, self.top), strict=True)


def canvas(height: float, style: str = "") -> ET.Element:
    """Return an empty drawing, which takes the width that the page gives it."""
    return ET.Element("svg", {"class": style, "viewBox": f"0 0 {WIDTH} {height}", "role": "img"})


def add(
    parent: ET.Element, tag: str, style: str, text: str = "", tooltip: str = "", **attrs: str | float
) -> ET.Element:
    """Add an element. `style` is its class in the page's style sheet."""
    texts = {name: value if isinstance(value, str) else f"{value:.1f}" for name, value in attrs.items()}
    element = ET.SubElement(parent, tag, texts | ({"class": style} if style else {}))
    element.text = "".join(letter if letter.isprintable() else " " for letter in text)
    if tooltip:
        add(element, "title", "", tooltip)
    return element


def shortened(label: str, columns: int) -> str:
    """Return the end of a label. A Chinese character takes two columns."""
    endings = (f"…{label[-count:]}" for count in range(columns - 1, 0, -1))
    return label if cell_len(label) <= columns else next(text for text in endings if cell_len(text) <= columns)
