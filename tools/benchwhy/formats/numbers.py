"""Printed numbers, with any decimal mark and any grouping of digits."""

import re
from collections.abc import Sequence
from decimal import Decimal

from benchwhy.formats.result import UnreadableError

# The characters that can only group digits, for use in a character class.
GROUPING = "'\N{RIGHT SINGLE QUOTATION MARK}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}_"
_PLAIN = re.compile(r"\+?(?:\d{1,40}(?:\.(\d{0,40}))?|\.(\d{1,40}))([eE][-+]?\d\d?)?")
# India groups by two before the last three digits.
_GROUPED = re.compile(rf"\+?[1-9]\d{{0,2}}([ .,{GROUPING}])(?:\d{{2,3}}\1)*\d{{3}}")
# 1,234 and 1.234 are a thousand and more in one locale, and one and a bit in another.
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


def printed(text: str, line: int, mark: str | None = None) -> tuple[float, float]:
    """Return a number and the value of its last digit. Without a decimal `mark`, the number itself must tell it."""
    plain = _PLAIN.fullmatch(text) if mark != "," else None
    if plain is None:
        whole, point, fraction = text.partition(mark or decimal_mark([(line, text)]))
        if grouped := _GROUPED.fullmatch(whole):
            whole = whole.replace(grouped[1], "")
        if "." in whole or not (plain := _PLAIN.fullmatch(f"{whole}.{fraction}" if point else whole)):
            raise UnreadableError(line, "'{text:.40}' is not a score.", text=text)
    if plain[3]:
        return float(plain[0]), 10.0 ** int(Decimal(plain[0]).as_tuple().exponent)
    return float(plain[0]), 10.0 ** -len(plain[1] or plain[2] or "")


def decimal_mark(numbers: Sequence[tuple[int, str]], *, has_three_decimals: bool = False) -> str:
    """Return the decimal mark of a table's numbers, each given with its line.

    Where a format `has_three_decimals`, a comma is the mark if every number has one before its last three digits.
    """
    lines = {mark: line for line, text in reversed(numbers) if (mark := _evident_mark(text))}
    if len(lines) > 1:
        raise UnreadableError(max(lines.values()), "the table has both decimal points and decimal commas.")
    with_commas = [(line, text) for line, text in numbers if "," in text]
    if lines or not with_commas:
        return next(iter(lines), ".")
    if has_three_decimals and len(with_commas) == len(numbers):
        return ","
    line, text = with_commas[0]
    raise UnreadableError(
        line, "the comma in {text:.40} may mark decimals or thousands. Write it without grouping.", text=text
    )


def _evident_mark(text: str) -> str | None:
    position = max(text.rfind("."), text.rfind(","))
    if position < 0 or _AMBIGUOUS.fullmatch(text):
        return None
    last = text[position]
    return last if text.count(last) == 1 else _OTHER_MARK[last]
