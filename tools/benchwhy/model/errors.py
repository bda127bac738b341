"""What can go wrong, and the exit status that tells a script about it."""

import errno
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchwhy.model.deadlocks import Hang

_ADVICE = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), " Make room, as with `benchwhy cache --clear`, and use --resume."),
    **dict.fromkeys((errno.EROFS, errno.EACCES), " --output and BENCHWHY_CACHE choose where benchwhy writes."),
}


class Status(IntEnum):
    """Exit statuses. 1 is left to Invoke, so it never means a regression."""

    FINE = 0
    BAD_INPUT = 2
    SLOWER = 3
    FAILED = 4
    IN_DOUBT = 5
    INTERRUPTED = 130


class BenchwhyError(Exception):
    """Its text names the cause and the next step, and is shown without a traceback."""

    status: Status


class UserError(BenchwhyError):
    """Bad input, or a machine that lacks something."""

    status = Status.BAD_INPUT


class FailureError(BenchwhyError):
    """The project's build or benchmark failed. `side` is the place of the side that failed, if that is known."""

    status = Status.FAILED
    hang: "Hang | None" = None
    side: int | None = None


class HungError(FailureError):
    """A benchmark's process had to be ended."""

    def __init__(self, message: str, hang: "Hang") -> None:
        super().__init__(message)
        self.hang = hang


class OutputLimitError(FailureError):
    """A benchmark's process printed too much for its results to be read."""


def describe_os_error(error: OSError) -> str:
    """Return what the system refused, with what to do about a full or read-only disk."""
    advice = _ADVICE.get(error.errno or 0, "")
    return f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.{advice}"


def without_root(error: Exception) -> str:
    """Return an error's text without the `$.` that msgspec puts before a field's path."""
    return str(error).replace("`$.", "`")
