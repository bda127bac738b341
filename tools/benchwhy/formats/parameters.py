"""Parameter values, made comparable across JMH's formats and the spreadsheets that save them again."""

import re
from collections.abc import Mapping

# What CSV and the text table print for a parameter that a benchmark does not have.
ABSENT = ("", "N/A")
# The apostrophe that an export adds to keep a cell from being a formula.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
# Before 1.22, JMH's JSON swapped these.
_SWAPPED = str.maketrans(";<>", ",[]")
# JMH's JSON drops control characters, and changes the sign after an ampersand. Its table pads with spaces.
_LOST = re.compile(r"""[\s\x00-\x1f\x7f-\x9f]|(?<=&)[-:,'"(){}\[\]=/\\]""")


def comparable(params: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Return the parameters in order of name, each with the part of its value that every format keeps."""
    values = ((name, _comparable_value(value)) for name, value in sorted(params.items()))
    return tuple((name, value) for name, value in values if value not in ABSENT)


def unnamed(position: int) -> str:
    """Return the name of a parameter whose column has no title, counted from 0."""
    return f"column{position + 1}"


def are_unnamed(params: Mapping[str, str]) -> bool:
    """Tell whether parameters come from columns that have no titles."""
    return bool(params) and all(re.fullmatch(r"column\d+", name) for name in params)


def _comparable_value(value: str) -> str:
    value = FORMULA_GUARD.sub("", _LOST.sub("", value.translate(_SWAPPED)))
    return value.lower() if value.lower() in {"true", "false"} else re.sub(r"^(-?\d+)\.0+$", r"\1", value)
