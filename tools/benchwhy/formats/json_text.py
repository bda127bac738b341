"""JSON that may have a log's lines before and after it."""

import re
from typing import TypeVar

import msgspec

from benchwhy.errors import plainly
from benchwhy.formats.result import UnreadableError

_Shape = TypeVar("_Shape")
_HEAD = 1 << 16
_STARTS = {
    "[": re.compile(r"^[ \t]*(\[)\s*(\{\s*\"|\])", re.MULTILINE),
    "{": re.compile(r"^[ \t]*(\{)\s*\"", re.MULTILINE),
}


def opens(text: str, bracket: str, *keys: str) -> bool:
    """Tell whether JSON opens with the bracket near the start of the text, and has one of the keys."""
    start = _STARTS[bracket].search(text, 0, _HEAD)
    return start is not None and any(f'"{key}"' in text[start.start() : start.start() + _HEAD] for key in keys)


def decode(text: str, bracket: str, shape: type[_Shape]) -> _Shape:
    """Read from the opening bracket to the line that closes it."""
    found = _STARTS[bracket].search(text, 0, _HEAD)
    start, closer = found.start(1) if found else 0, {"[": "]", "{": "}"}[bracket]
    end = len(text) if text[-100:].rstrip().endswith(closer) else text.rfind(f"\n{closer}") + 2
    # A slice of the whole is not a copy, which matters for a large file.
    skipped = start if text[:start].strip() else 0
    part = text[skipped : end if end > start + 1 else len(text)]
    try:
        return msgspec.json.decode(part, type=shape)
    except msgspec.ValidationError as error:
        raise UnreadableError("its JSON", f"{plainly(error)}.") from error
    except RecursionError as error:
        raise UnreadableError("its JSON", "it is nested too deeply to hold results.") from error
    except msgspec.DecodeError as error:
        byte = re.search(r" \(byte (\d+)\)", str(error))
        before = text.count("\n", 0, skipped) + part.encode().count(b"\n", 0, int(byte[1]) if byte else None)
        inside = byte is not None and (int(byte[1]) < len(part) - 1 or part.endswith(closer))
        problem = f"{str(error).partition(' (byte')[0]}." if inside else "it is cut off in the middle of its JSON."
        raise UnreadableError(before + 1, problem) from error
