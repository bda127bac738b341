"""What can go wrong, and the exit status that tells a script about it."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum


class Status(IntEnum):
    """Exit statuses. 1 is left to Invoke, so it never means a regression."""

    FINE = 0
    BAD_INPUT = 2
    SLOWER = 3
    FAILED = 4
    INTERRUPTED = 130


class BenchwhyError(Exception):
    """Its text names the cause and the next step, and is shown without a traceback."""

    status: Status


class UserError(BenchwhyError):
    """Bad input, or a machine that lacks something."""

    status = Status.BAD_INPUT


class FailureError(BenchwhyError):
    """The project's build or benchmark failed."""

    status = Status.FAILED


def plainly(error: Exception) -> str:
    """Return an error's text without the `$.` that msgspec puts before a field's path."""
    return str(error).replace("`$.", "`")


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or else all of them."""
    choices = sorted(set(known))
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Known: {', '.join(choices)}." if choices else "There are none."
