"""`build` and `list`."""

from benchwhy.harnesses import bench
from benchwhy.progress import Progress
from benchwhy.request import Ref, Request


def build(request: Request, ref: Ref) -> list[str]:
    """Build a ref, and return where the build is."""
    with Progress() as progress:
        return bench.prepare(request, [ref], progress).outputs()


def listing(request: Request, ref: Ref) -> list[str]:
    """Return lines that show the selected benchmarks."""
    with Progress() as progress:
        return bench.prepare(request, [ref], progress).listing()
