"""Durations, sizes, counts, percentages and JVM flags as people type them."""

import math
import os
import re
from collections.abc import Iterable

from benchwhy.model import units
from benchwhy.model.errors import UserError

_LONGEST_SECONDS = 7 * 24 * 3600


def seconds(text: str | float, what: str, *, zero: bool = False) -> float:
    """Read a duration such as 90, 500ms or 5m."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([num]?s|m|min|hr?)?", str(text).strip().lower())
    unit_nanos = units.nanos(match[2] or "s") if match else None
    value = float(match[1]) * (unit_nanos / units.NANOS["s"]) if match and unit_nanos else math.nan
    if not (0 < value <= _LONGEST_SECONDS or (zero and value == 0)):
        raise UserError(
            "{what} must be a duration of up to a week, such as 500ms, 90s or 5m, not '{text}'.", what=what, text=text
        )
    return value


def count(text: str, what: str, least: int, most: int = 10_000) -> int:
    """Read a whole number within limits."""
    if not re.fullmatch(r"\d{1,9}", text.strip()) or not least <= int(text) <= most:
        raise UserError(
            "{what} must be a whole number from {least} to {most}, not '{text}'.",
            what=what,
            least=least,
            most=most,
            text=text,
        )
    return int(text)


def fraction(text: str | float, what: str, most: int = 100) -> float:
    """Read a percentage such as 3 or 2.5%, and return it as a fraction."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?%?", str(text).strip())
    if not match or not 0 < float(match[1]) < most:
        raise UserError(
            "{what} must be a percentage above 0 and below {most}, such as 3 or 2.5, not '{text}'.",
            what=what,
            most=most,
            text=text,
        )
    return float(match[1]) / 100


def size(text: str, what: str) -> float:
    """Read a size such as 500MB or 10GiB, and return it in bytes."""
    match = re.fullmatch(r"(\d+\.?\d*) ?([kmgt])(i?)b?", text.strip().lower())
    if not match:
        raise UserError("{what} must be a size such as 500MB or 10GB, not '{text}'.", what=what, text=text)
    return float(match[1]) * units.multiple(match[2], binary=bool(match[3]))


def switch(name: str) -> bool:
    """Read an environment variable that is true or false, in the spellings that Go's ParseBool takes."""
    text = os.environ.get(name, "").strip().lower()
    if text not in {"1", "t", "true", "", "0", "f", "false"}:
        raise UserError("{name} must be true or false, not '{text}'.", name=name, text=text)
    return text in {"1", "t", "true"}


def jvm_flags(texts: Iterable[str]) -> list[str]:
    """Read JVM flags as JMH does: it splits at spaces outside double quotes, and drops the quotes."""
    return [flag.replace('"', "") for flag in re.findall(r'(?:"[^"]*"|[^\s"])+', " ".join(texts))]
