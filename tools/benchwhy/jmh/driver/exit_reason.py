"""The cause of a fork's early exit, from its status and its last output."""

import signal
from pathlib import Path

from benchwhy.model.errors import FailureError

_THROWN = "<failure>\n"
_CRASHED = "# A fatal error has been detected"
_NO_NATIVE_MEMORY = "# There is insufficient memory"
_NO_HEAP = "java.lang.OutOfMemoryError"
_ASKED_TO_EXIT = "as DEADLOCK_EXIT asks"
_LINES_SHOWN = 8


def error(name: str, status: int | None, printed: str, log: Path) -> FailureError:
    """Return the error for a fork that ended, with the lines of its output that show the cause."""
    if _ASKED_TO_EXIT in printed:
        return FailureError("finding", "", log, name=name)
    codes = {_CRASHED: "crashed", _NO_NATIVE_MEMORY: "memory", _THROWN: "threw", _NO_HEAP: "memory"}
    if marker := next((marker for marker in codes if marker in printed), None):
        lines = _lines(printed[printed.rindex(marker) :].removeprefix(_THROWN))[:_LINES_SHOWN]
        is_out_of_heap = bool(lines) and _NO_HEAP in lines[0]
        code = "memory" if is_out_of_heap else codes[marker]
    else:
        lines = _lines(printed)[-_LINES_SHOWN:]
        code = _code_of_status(status)
    output = "\n".join(f"  {line[:300].expandtabs(2)}" for line in lines)
    return FailureError(code, output, log, name=name, status=status, signal=-(status or 0))


def _code_of_status(status: int | None) -> str:
    if status == -signal.SIGKILL:
        return "killed-for-memory"
    return "killed" if (status or 0) < 0 else "exited"


def _lines(text: str) -> list[str]:
    """Return the lines without JMH's own frames and the blank lines of a crash's report."""
    lines = (line for line in text.splitlines() if line.strip("# \t"))
    return [line for line in lines if "org.openjdk.jmh." not in line.partition("at ")[2]]
