"""The units in which harnesses print scores."""

import re

_NAMES = {
    "ns": (1, "nsec nanos nanosecond"),
    "us": (1e3, "\N{MICRO SIGN}s \N{GREEK SMALL LETTER MU}s usec micros microsecond"),
    "ms": (1e6, "msec millis millisecond"),
    "s": (1e9, "sec second"),
    "min": (60e9, "m minute"),
    "hr": (3600e9, "h hour"),
    "day": (86400e9, ""),
    "week": (604800e9, ""),
}
NANOS = {name: float(nanos) for name, (nanos, _) in _NAMES.items()}
_SPELLINGS = {
    spelling + plural: name
    for name, (_, others) in _NAMES.items()
    for spelling in (name, *others.split())
    for plural in ("", "s")[: 1 + (len(spelling) > 1)]
}
_SCORE = re.compile(r"ops/(?P<per>\w+)|(?P<time>\w+)(?:/op)?")


def time_unit(spelling: str) -> str | None:
    """Return JMH's name for a unit of time, such as s for secs."""
    return _SPELLINGS.get(spelling.lower())


def nanos(unit: str) -> float | None:
    """Return the nanoseconds per operation that a score of 1 means, in ms/op, ops/ms or ms. None for other units."""
    found = _SCORE.fullmatch(unit)
    return NANOS.get(time_unit(found["per"] or found["time"]) or "") if found else None


def factor(unit: str, wanted: str) -> float | None:
    """Return what turns a score in one unit into one in another, or None if they measure different things."""
    if unit == wanted:
        return 1
    old, new, is_rate = nanos(unit), nanos(wanted), unit.startswith("ops/")
    if old is None or new is None or is_rate != wanted.startswith("ops/"):
        return None
    return new / old if is_rate else old / new
