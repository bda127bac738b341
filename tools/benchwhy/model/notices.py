"""Warnings as values. Their words, in each language, are in report/text/."""

from msgspec import Struct


class Notice(Struct, frozen=True, omit_defaults=True):
    """A stable code for scripts, and the facts that fill in its sentence."""

    code: str
    facts: dict[str, str | float] = {}


def notice(code: str, **facts: str | float) -> Notice:
    """Make a notice from keyword facts."""
    return Notice(code, facts)
