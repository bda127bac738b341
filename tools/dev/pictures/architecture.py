"""The picture of the architecture, drawn from the layers in pyproject.toml and the docstrings of the packages."""

import ast
import html
import textwrap
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# Lengths are in pixels. A character's width is the mean of a wide sans-serif font, so that the text fits in any.
_WIDTH = 900
_MARGIN = 14
_ARROW_WIDTH = 34
_GAP = 6
_PADDING = 9
_LINE_HEIGHT = 17
_CHARACTER_WIDTH = 7.0
_NAME_CHARACTER_WIDTH = 8.5
_STYLE = """\
text { font: 13px "Helvetica Neue", Arial, "DejaVu Sans", sans-serif; fill: #1c2128 }
.name { font: bold 14px Menlo, Consolas, "DejaVu Sans Mono", monospace }
.part { fill: #eef3fb; stroke: #8c959f }
.container { fill: #fff3cf; stroke: #8c959f }
.arrow { fill: none; stroke: #59636e; stroke-width: 1.4 }"""


@dataclass(frozen=True)
class Part:
    """A package or a module. It has `layers`, the highest first, if a contract orders its own parts."""

    name: str
    summary: str
    layers: Sequence[Sequence["Part"]]


@dataclass(frozen=True)
class _Drawing:
    elements: list[str]
    bottom: float


def read(root: Path) -> Part:
    """Return the root package of a checkout, with all that its contracts of layers name."""
    settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    contracts = {
        container: contract["layers"]
        for contract in settings["contracts"]
        if contract["type"] == "layers"
        for container in contract["containers"]
    }
    return _part(settings["root_package"], root / "tools", contracts)


def _part(module: str, sources: Path, contracts: Mapping[str, Sequence[str]]) -> Part:
    path = sources.joinpath(*module.split("."))
    if path.is_dir():
        name = f"{path.name}/"
        file = path / "__init__.py"
    else:
        file = path.with_suffix(".py")
        name = file.name
    docstring = ast.get_docstring(ast.parse(file.read_bytes())) or ""
    summary = docstring.partition("\n")[0].replace("`", "")
    layers = [
        [_part(f"{module}.{child.strip()}", sources, contracts) for child in layer.split("|")]
        for layer in contracts.get(module, [])
    ]
    return Part(name, summary, layers)


def svg(package: Part) -> str:
    """Draw each layer of a package as a row of boxes."""
    left = _MARGIN + _ARROW_WIDTH
    rows = _layers(package.layers, left, _MARGIN, _WIDTH - left - _MARGIN)
    height = rows.bottom + _MARGIN
    size = f'viewBox="0 0 {_WIDTH} {height:g}" width="{_WIDTH}" height="{height:g}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>',
        f"<style>\n{_STYLE}\n</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        *_arrow(left - _MARGIN, _MARGIN, rows.bottom),
        *rows.elements,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def _arrow(x: float, top: float, bottom: float) -> list[str]:
    place = f"translate({x - _PADDING:g} {(top + bottom) / 2:g}) rotate(-90)"
    return [
        f'<path class="arrow" d="M{x:g} {top:g}V{bottom:g}m-5 -9l5 9l5 -9"/>',
        f'<text transform="{place}" text-anchor="middle">Imports lead only downwards</text>',
    ]


def _layers(layers: Sequence[Sequence[Part]], left: float, top: float, width: float) -> _Drawing:
    elements = []
    for layer in layers:
        row = _row(layer, left, top, width)
        elements += row.elements
        top = row.bottom + _GAP
    return _Drawing(elements, top - _GAP)


def _row(parts: Sequence[Part], left: float, top: float, width: float) -> _Drawing:
    """Draw parts side by side, in boxes that are as high as the fullest needs."""
    step = (width + _GAP) / len(parts)
    box_width = step - _GAP
    lefts = [left + index * step for index in range(len(parts))]
    contents = [
        _content(part, x + _PADDING, top + _GAP, box_width - 2 * _PADDING) for part, x in zip(parts, lefts, strict=True)
    ]
    bottom = max(content.bottom for content in contents) + _GAP
    elements = []
    for part, x, content in zip(parts, lefts, contents, strict=True):
        kind = "container" if part.layers else "part"
        place = f'x="{x:g}" y="{top:g}" width="{box_width:g}" height="{bottom - top:g}"'
        elements += [f'<rect class="{kind}" {place} rx="6"/>', *content.elements]
    return _Drawing(elements, bottom)


def _content(part: Part, left: float, top: float, width: float) -> _Drawing:
    """Draw a part's name, its summary beside the name or under it, and then its own layers."""
    elements = [_text(part.name, left, top, "name")]
    indent = len(part.name) * _NAME_CHARACTER_WIDTH + _PADDING
    is_alone_in_row = width > _WIDTH / 2
    if is_alone_in_row and indent + len(part.summary) * _CHARACTER_WIDTH <= width:
        elements.append(_text(part.summary, left + indent, top, "summary"))
    else:
        for line in textwrap.wrap(part.summary, int(width / _CHARACTER_WIDTH)):
            top += _LINE_HEIGHT
            elements.append(_text(line, left, top, "summary"))
    bottom = top + _LINE_HEIGHT
    if not part.layers:
        return _Drawing(elements, bottom)
    inner = _layers(part.layers, left, bottom + _GAP, width)
    return _Drawing(elements + inner.elements, inner.bottom + _PADDING - _GAP)


def _text(text: str, left: float, top: float, kind: str) -> str:
    baseline = top + _LINE_HEIGHT - 4
    return f'<text class="{kind}" x="{left:g}" y="{baseline:g}">{html.escape(text, quote=False)}</text>'
