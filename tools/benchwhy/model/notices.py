"""Warnings and failures as values. Their sentences, in each language, are in text/reports/."""

from msgspec import Struct


class Failure(Struct, frozen=True, omit_defaults=True):
    """Why a build or a benchmark failed: a code and its facts, the program's own `output`, and its log.

    Wherever a failure is plain text instead, it is another program's, or an English one that version 0.1.0 stored.
    """

    code: str
    facts: dict[str, str] = {}
    output: str = ""
    log: str | None = None


class Notice(Struct, frozen=True, omit_defaults=True):
    """A stable code for scripts, and the facts that fill in its sentence.

    A `failure` is worded in the report's language, and is then the fact `reason`.
    """

    code: str
    facts: dict[str, str | float] = {}
    failure: Failure | str | None = None


def notice(code: str, failure: Failure | str | None = None, /, **facts: str | float) -> Notice:
    """Make a notice from keyword facts, and from the failure that it tells of."""
    return Notice(code, facts, failure)
