"""Guards for standard output and error against injected workflow commands and broken pipes."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO, cast

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# GitHub's runner obeys :: after a line's leading white space, and ##[ anywhere (ActionCommand.cs in actions/runner).
_COMMAND = re.compile(r"(?:^|(?<=[\r\n]))[^\S\r\n]*:(?=:)|##(?=\[)")
_IN_ASCII = str.maketrans({"−": "-", "–": "-", "±": "~", "×": "x", "→": ">", "µ": "u", "·": ".", "…": "."})


def printable(text: str) -> str:
    """Return text without the control characters by which a name or a program's output could steer a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


@contextmanager
def guarded() -> Iterator[None]:
    """Guard all that is printed. The streams are the place for it, since wrapped cells can begin a line anywhere."""
    with ExitStack() as stack:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if stream and not isinstance(stream, _GuardedStream):
                guard = _GuardedStream(stream)
                stack.enter_context(redirect(cast("TextIO", guard)))
                stack.callback(guard.finish)
        yield


def print_command(line: str) -> None:
    """Print a workflow command of benchwhy's own."""
    if isinstance(sys.stdout, _GuardedStream):
        sys.stdout.write_unescaped("::")
        line = line.removeprefix("::")
    print(printable(line))


class _GuardedStream:
    """A text stream that puts a space into each command's mark, and escapes what its encoding lacks."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        # As much of the unfinished line as can make a mark together with the next text.
        self._line_tail = ""

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        tail, joined = self._line_tail, self._line_tail + text
        self.write_unescaped(_COMMAND.sub(r"\g<0> ", joined)[len(tail) :])
        line = re.split(r"[\r\n]", joined)[-1].lstrip()
        self._line_tail = line if line in {"", ":"} else "x" + line[-2:].replace(":", "x")
        return len(text)

    def write_unescaped(self, text: str) -> None:
        encoding = self._stream.encoding or "utf-8"
        text = text if encoding.lower().startswith("utf") else text.translate(_IN_ASCII)
        with self._ignoring_broken_pipe():
            self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))

    def flush(self) -> None:
        with self._ignoring_broken_pipe():
            self._stream.flush()

    def finish(self) -> None:
        with suppress(OSError):  # The terminal may have hung up.
            self.flush()

    @contextmanager
    def _ignoring_broken_pipe(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            # Python would otherwise fail again as it exits, and change the status.
            devnull = os.open(os.devnull, os.O_WRONLY)
            os.dup2(devnull, self._stream.fileno())
            os.close(devnull)
