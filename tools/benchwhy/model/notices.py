"""Warnings and failures as values. Their sentences, in each language, are in text/reports/."""

from msgspec import Struct


class Notice(Struct, frozen=True, omit_defaults=True):
    """A stable code for scripts, and the facts that fill in its sentence."""

    code: str
    facts: dict[str, str | float] = {}


class Failure(Struct, frozen=True, omit_defaults=True):
    """Why a build or a benchmark failed: a code and its facts, the program's own `output`, and its log.

    Wherever a failure is plain text instead, it is another program's, or an English one that version 0.1.0 stored.
    """

    code: str
    facts: dict[str, str] = {}
    output: str = ""
    log: str | None = None


def notice(code: str, **facts: str | float) -> Notice:
    """Make a notice from keyword facts."""
    return Notice(code, facts)
