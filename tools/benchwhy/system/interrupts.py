"""Ctrl-C, SIGTERM and SIGHUP all end a task the same way, and never in the middle of cleaning up."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NoReturn


def as_keyboard_interrupt() -> AbstractContextManager[None]:
    """Make each of the signals raise KeyboardInterrupt."""
    return _handled_by(_interrupt)


@contextmanager
def deferred() -> Iterator[None]:
    """Let the block finish, and only then act on a signal that came."""
    came: list[int] = []
    with _handled_by(lambda number, _: came.append(number)):
        yield
    if came:
        signal.raise_signal(came[0])


@contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so. Only the main thread gets signals."""
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {each: signal.signal(each, handler) for each in numbers if signal.getsignal(each) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt
