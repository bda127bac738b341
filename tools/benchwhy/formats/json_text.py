"""JSON that may have a log's lines before and after it."""

import re
from itertools import islice
from typing import TypeVar

import msgspec

from benchwhy.formats.result import WHOLE_JSON, UnreadableError
from benchwhy.model.errors import without_root

_Shape = TypeVar("_Shape")
# How far before the key that identifies it a document may open, and how many mentions of that key are tried.
_REACH = 1 << 16
_MOST_MENTIONS = 20
# Between two lines of JSON, a progress bar may have left its text before a carriage return.
_GAP = r"\s*(?:(?<=\n)[^\n]*\r *)?"
_OPENINGS = {
    "[": re.compile(rf'(?<![^\r\n])[ \t]*(\[){_GAP}\{{{_GAP}"'),
    "{": re.compile(rf'(?<![^\r\n])[ \t]*(\{{){_GAP}"'),
}
_CLOSERS = {"[": "]", "{": "}"}
_OVERWRITTEN = re.compile(r"^.*\r(?!$)", re.MULTILINE)
_BROKEN_VALUE = re.compile(r'(?<=" : )"[^"\n]*\n[^"]*"(?=\s*[,}])')


def start(text: str, bracket: str, key: re.Pattern[str]) -> int | None:
    """Return where the JSON that holds a key opens with the bracket, at the start of a line."""
    for mention in islice(key.finditer(text), _MOST_MENTIONS):
        openings = _OPENINGS[bracket].finditer(text, max(0, mention.start() - _REACH), mention.end())
        for opening in reversed(list(openings)):
            span = opening.start(), mention.start()
            if text.count(bracket, *span) > text.count(_CLOSERS[bracket], *span):
                return opening.start(1)
    return None


def decode(text: str, bracket: str, key: re.Pattern[str], shape: type[_Shape]) -> _Shape:
    """Read the JSON that holds a key, up to the bracket that closes it."""
    opening = start(text, bracket, key) or 0
    lines_before = text.count("\n", 0, opening)
    # A slice of the whole is not a copy, which matters for a large file.
    document = text[opening:]
    try:
        return _decode(document, key, shape, lines_before)
    except UnreadableError as error:
        # A progress bar leaves its text before a carriage return. JMH before 1.22 broke lines inside its strings.
        repaired = _OVERWRITTEN.sub("", document) if "\r" in document and "\n" in document else document
        if "invalid character" in str(error):
            repaired = _BROKEN_VALUE.sub(_on_one_line, repaired)
        if repaired == document:
            raise
    return _decode(repaired, key, shape, lines_before)


def _on_one_line(value: re.Match[str]) -> str:
    """Return a string without its line breaks, which follow it instead, so that later lines keep their numbers."""
    return re.sub(r"\r?\n *", "", value[0]) + "\n" * value[0].count("\n")


def _decode(document: str | bytes, key: re.Pattern[str], shape: type[_Shape], lines_before: int) -> _Shape:
    try:
        return msgspec.json.decode(document, type=shape)
    except msgspec.ValidationError as error:
        raise UnreadableError(WHOLE_JSON, "{problem}.", problem=without_root(error)) from error
    except msgspec.DecodeError as error:
        problem, _, byte = str(error).partition(" (byte ")
    data = document.encode() if isinstance(document, str) else document
    offset = int(byte.rstrip(")")) if byte else len(data)
    line = lines_before + data.count(b"\n", 0, offset) + 1
    if problem.endswith("trailing characters"):
        if key.search(data[offset - 1 :].decode(errors="replace")):
            raise UnreadableError(line, "more results follow the end of the JSON. Keep one run's JSON in each file.")
        return _decode(data[: offset - 1], key, shape, lines_before)
    if offset < len(data) - 1 or (byte and data.endswith((b"]", b"}"))):
        raise UnreadableError(line, "{problem}.", problem=problem)
    raise UnreadableError(line, "it is cut off in the middle of its JSON.")


def indented(value: object) -> bytes:
    """Return a value as indented JSON."""
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
