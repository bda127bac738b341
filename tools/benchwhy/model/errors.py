"""What can go wrong, and the exit status that tells a script about it."""

from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchwhy.model.deadlocks import Hang


class Status(IntEnum):
    """Exit statuses. 1 is left to Invoke, so it never means a regression."""

    FINE = 0
    BAD_INPUT = 2
    SLOWER = 3
    FAILED = 4
    IN_DOUBT = 5
    INTERRUPTED = 130


class UserError(Exception):
    """Bad input, or a machine that lacks something. It names the cause and the next step, and has no traceback.

    The template is English, with a {name} for each fact. text/errors/ has its translations.
    """

    def __init__(self, template: str, /, **facts: object) -> None:
        self.template, self.facts = template, facts
        self.failure = template.format(**facts) if facts else template
        super().__init__(self.failure)


class MachineError(UserError):
    """A fault of the machine, its network or a run's folder, which no other ref would escape."""


class FailureError(Exception):
    """The project's build or benchmark failed. `side` is the index of the side that failed, if that is known."""

    hang: "Hang | None" = None
    side: int | None = None

    def __init__(self, code: str, output: str = "", log: Path | None = None, /, **facts: object) -> None:
        from benchwhy.model.notices import Failure  # noqa: PLC0415 - msgspec would slow down --help.

        texts = {name: str(fact) for name, fact in facts.items()}
        self.failure: Failure | str = Failure(code, texts, output, str(log) if log else None)
        super().__init__(self.failure)


class HungError(FailureError):
    """A benchmark's process had to be ended."""


def without_root(error: Exception) -> str:
    """Return an error's text without the `$.` that msgspec puts before a field's path."""
    return str(error).replace("`$.", "`")
