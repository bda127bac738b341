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
    received: list[int] = []
    with _handled_by(lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    """Install a handler for the block, if on the main thread. An ignored signal, as under nohup, stays ignored."""
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    previous = {
        number: signal.signal(number, handler) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt
