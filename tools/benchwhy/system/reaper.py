"""A process of its own that ends benchwhy's children when benchwhy cannot, as after SIGKILL.

It sleeps on its input, where a line adds a process group and its negative takes it away. The end of the input means
that benchwhy is gone.
"""

import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    """Track the process groups, and at the end kill those that are left, with descendants in other groups."""
    groups: set[int] = set()
    for number in map(int, sys.stdin):
        (groups.add if number > 0 else groups.discard)(abs(number))
    for group in groups:
        import psutil  # noqa: PLC0415 - Most runs leave nothing, and need not wait for this.

        strays = []
        with suppress(psutil.Error):
            strays = psutil.Process(group).children(recursive=True)
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()


if __name__ == "__main__":
    main()
