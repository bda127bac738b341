"""The formats of numbers, times and sizes in reports."""

import math

# A change beyond this stands for one that has no limit, and is shown as infinite.
LARGEST_CHANGE = 1e8


def number(value: float, digits: int = 4) -> str:
    """Return a number with its significant digits, and no exponent unless it is tiny."""
    if value == 0 or abs(value) < 1e-6:
        return f"{value:.{digits - 1}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def change(fraction: float) -> str:
    """Return a signed percentage."""
    return f"{fraction:+z.1%}" if fraction < 10 else f"{fraction:+,.0%}" if fraction < LARGEST_CHANGE else "+∞"


def nanos(value: float, *, like: float | None = None) -> str:
    """Return a time, in the unit that suits `like` if that is given."""
    return _scaled(value, like, {"s": 1e9, "ms": 1e6, "µs": 1e3, "ns": 1})


def size(value: float) -> str:
    """Return a number of bytes."""
    units = {"GB": 1e9, "MB": 1e6, "kB": 1e3, "B": 1}
    return f"{value:.0f} B" if 10 <= abs(value) < 1e3 else _scaled(value, None, units)


def duration(seconds: float) -> str:
    """Return a duration in seconds, minutes or hours."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def signed(text: str) -> str:
    """Put a plus before a figure that has no minus."""
    return text if text.startswith("-") else f"+{text}"


def _scaled(value: float, like: float | None, units: dict[str, float]) -> str:
    name = next((name for name, unit in units.items() if abs(like or value) >= unit), list(units)[-1])
    return f"{number(value / units[name], 3)} {name}"
