"""`announce`."""

from collections.abc import Sequence
from pathlib import Path

from benchwhy.ci import announcement
from benchwhy.ci.annotations import Annotation
from benchwhy.system import streams
from benchwhy.text.messages import Messages


def announce(paths: Sequence[Path], pull_request: int | None, link: str | None) -> None:
    """Publish the report of some runs: as a summary with annotations, or as a pull request's comment."""
    for text in announcement.announce(paths, Messages(), pull_request, link):
        if isinstance(text, Annotation):
            streams.print_command(text)
        else:
            print(streams.printable(text))
