"""What the drawings share."""

from xml.etree import ElementTree as ET


def canvas(style: str, width: float, height: float) -> ET.Element:
    """Return an empty drawing, which takes the width that the page gives it."""
    return ET.Element("svg", {"class": style, "viewBox": f"0 0 {width} {height}", "role": "img"})


def add(parent: ET.Element, tag: str, style: str = "", **facts: str | float) -> ET.Element:
    """Add an element. `style` is its class in the page's style sheet."""
    texts = {name: value if isinstance(value, str) else f"{value:.1f}" for name, value in facts.items()}
    return ET.SubElement(parent, tag, texts | ({"class": style} if style else {}))


def shortened(label: str, length: int) -> str:
    """Return the end of a label, in letters that XML can hold."""
    shown = "".join(letter if letter.isprintable() else " " for letter in label)
    return shown if len(shown) <= length else f"…{shown[1 - length :]}"
