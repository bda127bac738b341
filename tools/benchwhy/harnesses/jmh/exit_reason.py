"""Why a fork ended before it was told to, from its status and the last that it printed."""

import signal

_THROWN = "<failure>\n"
_CRASHED = "# A fatal error has been detected"
_NO_NATIVE_MEMORY = "# There is insufficient memory"
_NO_HEAP = "java.lang.OutOfMemoryError"
_ASKED_TO_EXIT = "as DEADLOCK_EXIT asks"
_LINES_SHOWN = 8


def describe(status: int | None, printed: str) -> str:
    """Return the end of a sentence about the fork, and below it the lines that show the cause."""
    if _ASKED_TO_EXIT in printed:
        return f"was ended at its first finding, {_ASKED_TO_EXIT}."
    signs = {
        _CRASHED: "crashed",
        _NO_NATIVE_MEMORY: "ran out of memory",
        _THROWN: "threw",
        _NO_HEAP: "ran out of memory",
    }
    if sign := next((sign for sign in signs if sign in printed), None):
        lines = _lines(printed[printed.rindex(sign) :].removeprefix(_THROWN))[:_LINES_SHOWN]
        what = signs[_NO_HEAP if lines and _NO_HEAP in lines[0] else sign]
    else:
        lines, what = _lines(printed)[-_LINES_SHOWN:], _without_a_sign(status)
    return f"{what}." + "".join(f"\n  {line[:300].expandtabs(2)}" for line in lines)


def _without_a_sign(status: int | None) -> str:
    if status == -signal.SIGKILL:
        return "was killed by signal 9, as happens when the machine runs out of memory"
    if status is not None and status < 0:
        return f"was killed by signal {-status}"
    return f"ended early with status {status}, as after System.exit"


def _lines(text: str) -> list[str]:
    """JMH's own frames, and the blank lines of a crash's report, say nothing."""
    lines = (line for line in text.splitlines() if line.strip("# \t"))
    return [line for line in lines if "org.openjdk.jmh." not in line.partition("at ")[2]]
