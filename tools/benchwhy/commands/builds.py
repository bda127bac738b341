"""`build` and `list`."""

from benchwhy.config.refs import Ref
from benchwhy.harnesses import interface
from benchwhy.harnesses.request import Request
from benchwhy.system.progress import Progress


def build(request: Request, ref: Ref) -> list[str]:
    """Build a ref, and return where the build is."""
    with Progress() as progress:
        return interface.prepare(request, [ref], progress).outputs()


def listing(request: Request, ref: Ref) -> list[str]:
    """Return lines that show the selected benchmarks."""
    with Progress() as progress:
        return interface.prepare(request, [ref], progress).listing()
