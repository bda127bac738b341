"""What is shown on standard error while a task works."""

from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from benchwhy.system import secrets
from benchwhy.system.streams import printable


class Progress:
    """A terminal gets a table that is redrawn in place, and a log gets lines.

    Nothing is drawn on a timer, which would take the CPU in the middle of a turn.
    """

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._live = Live(console=self.console, auto_refresh=False, transient=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def say(self, line: str) -> None:
        """Add a line that stays."""
        self.console.print(Text(printable(secrets.redact_name(line))))

    def waiting(self) -> None:
        """Say that another run is measuring."""
        self.say("Waiting for another benchwhy run on this machine")

    def show(self, table: RenderableType, line: str) -> None:
        """Replace the table and the line below it."""
        self._live.start()
        self._live.update(Group(table, Text(line, style="dim", no_wrap=True)), refresh=True)

    def clear(self) -> None:
        """Take the table away."""
        self._live.stop()
