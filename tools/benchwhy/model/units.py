"""The units in which harnesses print scores."""

import re
from functools import lru_cache

from benchwhy.model.metrics import Direction

# JMH's short names of its modes.
MODES = ("thrpt", "avgt", "sample", "ss")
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
    for plural in (("", "s") if len(spelling) > 1 else ("",))
}
_SCORE = re.compile(r"ops/(?P<per>\w+)|(?P<time>\w+)(?:/op)?")
_PER = re.compile(r"(?i)(?P<amount>.*?)(?:/|[-_ ]per[-_ ])(?P<per>[^\W\d_]+)")
# Queries, requests, transactions and the like in a second or a minute. Other words in -ps, such as steps, are counts.
_RATE_WORD = re.compile(r"[kmgt]?(?:[befmpqrtw]ps|iops|flops|hz)|[kmg]ops|[qrt]pm|throughput")
_WORD = re.compile(r"[^\W\d_]+")


def time_unit(spelling: str) -> str | None:
    """Return JMH's name for a unit of time, such as s for secs."""
    return _SPELLINGS.get(spelling.lower())


def nanos(unit: str) -> float | None:
    """Return the nanoseconds per operation that a score of 1 means, in ms/op, ops/ms or ms. None for other units."""
    match = _SCORE.fullmatch(unit)
    return NANOS.get(time_unit(match["per"] or match["time"]) or "") if match else None


@lru_cache(maxsize=1000)
def is_rate(unit: str) -> bool:
    """Tell whether a unit is an amount in a time, such as ops/s, req/sec or qps."""
    if ratio := _PER.fullmatch(unit):
        if time_unit(ratio["per"]):
            return not _has_time(ratio["amount"])
        unit = ratio["amount"]
    return any(map(_RATE_WORD.fullmatch, _WORD.findall(unit.lower())))


@lru_cache(maxsize=1000)
def is_time(unit: str) -> bool:
    """Tell whether a unit is a time, alone or for an amount, such as ms, p99-ns or ns/op."""
    amount, _, per = unit.partition("/")
    return _has_time(amount) and not time_unit(per) and not is_rate(unit)


def direction(unit: str) -> Direction | None:
    """Return which way a score is better, if its unit tells. Times, bytes and amounts per operation are costs."""
    if is_rate(unit):
        return "higher"
    is_cost = is_time(unit) or unit.endswith("/op") or re.search(r"(?:\b[kKMG]?i?B|[bB]ytes)$", unit)
    return "lower" if is_cost else None


def factor(unit: str, wanted: str) -> float | None:
    """Return what turns a score in one unit into one in another, or None if they measure different things."""
    if unit == wanted:
        return 1
    if is_rate(unit) or is_rate(wanted):
        (amount, old), (wanted_amount, new) = _amount_and_nanos(unit), _amount_and_nanos(wanted)
        return new / old if old and new and amount == wanted_amount else None
    old, new = nanos(unit), nanos(wanted)
    return old / new if old and new else None


def _amount_and_nanos(rate: str) -> tuple[str, float | None]:
    ratio = _PER.fullmatch(rate)
    return (ratio["amount"], NANOS.get(time_unit(ratio["per"]) or "")) if ratio else (rate, None)


def _has_time(amount: str) -> bool:
    """Tell whether an amount names a unit of time. Among other words, min and single letters mean other things."""
    words = _WORD.findall(amount)
    if len(words) > 1:
        words = [word for word in words if word.lower() not in {"min", "m", "h"}]
    return any(time_unit(word) for word in words if word != "M")


def multiple(prefix: str, *, binary: bool) -> int:
    """Return the factor of a size's prefix, from none to T: a power of 1024 if it is `binary`, and else of 1000."""
    return int((1024 if binary else 1000) ** " kmgt".index(prefix.lower() or " "))
