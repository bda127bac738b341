"""A benchwhy that runs while the test goes on."""

import signal
import subprocess
import time
from contextlib import contextmanager

import psutil

from dev.scratch import BENCHWHY


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def started(project, *arguments):
    """A job in the background of a script ignores Ctrl-C, one under nohup SIGHUP, and so would their children."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)}
    try:
        run = psutil.Popen(
            [*BENCHWHY, *arguments], cwd=project.folder, stdout=subprocess.DEVNULL, start_new_session=True
        )
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    with run:
        try:
            yield run
        finally:
            if run.poll() is None:
                run.kill()
