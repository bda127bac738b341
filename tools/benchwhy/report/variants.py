"""Short names for two sides that differ by their variants."""

import re
from collections.abc import Sequence

from benchwhy.model.run import Side
from benchwhy.text.messages import Messages

_LONGEST_WORD = 40
_LONGEST_NAME = 60


def names(sides: Sequence[Side], messages: Messages) -> tuple[str, str] | None:
    """Return what sets the base and the head apart, if either has a variant."""
    if len(sides) != 2 or not any(side.variant for side in sides):
        return None
    words = [[shortened(word) for word in (side.variant or "").split()] for side in sides]
    for side, own in zip(sides, words, strict=True):
        if sides[0].java != sides[1].java and "JDK" not in own:
            own += ["JDK", side.java or ""]
    base, head = (_cut(" ".join(own), _LONGEST_NAME) or messages.text("lead.no-variant") for own in words)
    return (base, head) if base != head else None


def shortened(text: str) -> str:
    """Return a text without the middle of any long word, such as a class path."""
    return re.sub(r"\S+", lambda match: _cut(match[0], _LONGEST_WORD), text)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
