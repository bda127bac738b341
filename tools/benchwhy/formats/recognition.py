"""Detection of a text's format from its content."""

from collections.abc import Sequence
from typing import Protocol

from benchwhy.formats import bench_lines, go_text, google_json, jmh_csv, jmh_json, jmh_text, own_report, pasted
from benchwhy.formats.patterns import MESOS
from benchwhy.formats.result import WHOLE_JSON, Result, UnreadableError


class Format(Protocol):
    """A module of this package, or a project's patterns."""

    def recognises(self, text: str) -> bool:
        """Tell whether the text is meant to be in this format."""

    def read(self, text: str) -> list[Result]:
        """Return the results, or raise UnreadableError."""


OPENING_LENGTH = 1000
_JSON: tuple[Format, ...] = (own_report, jmh_json, google_json)
_TEXT: tuple[Format, ...] = (bench_lines, jmh_csv, jmh_text)


def is_binary(text: str) -> bool:
    """Tell whether a text opens as no UTF-8 text does."""
    return "\0" in text[:OPENING_LENGTH]


def read(text: str, custom: Sequence[Format] = (), directions: go_text.Directions | None = None) -> list[Result] | None:
    """Return the results, or None if the text is in no known format.

    `custom` formats win over the other logs, and may match a line's prefix too. `directions` are those of Go's units.
    """
    if is_binary(text):
        raise UnreadableError(1, "it is not UTF-8 text. If it is compressed or UTF-16, unpack it or save it as UTF-8.")
    try:
        plain = pasted.plain(text)
        for formats, content in ((_JSON, plain), (custom, text), (_TEXT, plain)):
            if reader := next((reader for reader in formats if reader.recognises(content)), None):
                return reader.read(content)
    except RecursionError as error:
        raise UnreadableError(WHOLE_JSON, "it is nested too deeply to hold results.") from error
    if go_text.recognises(plain):
        return go_text.read(plain, directions)
    return MESOS.read(plain) if MESOS.recognises(plain) else None
