"""Progress lines on standard error."""

from functools import cache

from rich.console import Console
from rich.text import Text

from benchwhy.system import secrets, streams
from benchwhy.text.translation import translate


@cache
def get() -> Console:
    """Return the one console, through which lines and a live table share the terminal."""
    return Console(stderr=True, highlight=False, soft_wrap=True)


def say(template: str, /, **facts: object) -> None:
    """Print a line of progress in the current language.

    Each fact is searched for secrets by itself, or the words after a benchmark called `checkPassword` would be one.
    """
    shown = {
        name: fact if isinstance(fact, int | float) else secrets.redact_name(str(fact)) for name, fact in facts.items()
    }
    get().print(Text(streams.printable(translate(template, **shown))))
