"""Frames as a JVM prints them, which of them are the user's, and their lines of source."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from benchwhy.model.deadlocks import StackFrame, Waiter

_FRAME = re.compile(r"(?P<method>[^(]*)\((?:[^)]*/)?(?:(?P<file>[^:)]+):(?P<line>\d+)|[^)]*)\)")
_HARNESS = re.compile(r"org\.openjdk\.jmh\.|.*_jmhTest\.")
_LIBRARY = re.compile(
    r"(java|javax|jdk|sun|com\.sun)\.|(runtime|internal|sync|testing|time|os|syscall)[./]|main\.main$|.*/go-deadlock\."
)
_LONGEST_CODE = 200


def of_jvm(frame: str) -> StackFrame:
    """Read a frame such as a.B.c(B.java:12)."""
    found = _FRAME.match(frame)
    return StackFrame(found["method"], found["file"], int(found["line"] or 0) or None) if found else StackFrame(frame)


def is_harness(place: StackFrame) -> bool:
    """Tell whether a frame is JMH's."""
    return bool(_HARNESS.match(place.method))


def is_users(place: StackFrame) -> bool:
    """Tell whether a frame is neither the harness's nor that of Java's or Go's own library."""
    return not (is_harness(place) or _LIBRARY.match(place.method))


def waiter(thread: str, stack: Sequence[StackFrame], tree: Path | None) -> Waiter:
    """Return a thread with the line of the user's that it sits at."""
    depth = next((at for at, place in enumerate(stack) if is_users(place)), None)
    if depth is None:
        return Waiter(thread, list(stack), stack[0] if stack else None)
    return Waiter(thread, list(stack), with_code(stack[depth], tree), stack[depth - 1].method if depth else None)


def with_code(place: StackFrame, tree: Path | None) -> StackFrame:
    """Add the text of the line, and the file's path in the tree."""
    file = _source(tree, place.method.rsplit(".", 2)[0], place.file) if tree and place.file else None
    if tree is None or file is None or place.line is None:
        return place
    line = b"".join(file.read_bytes().splitlines()[place.line - 1 : place.line]).decode(errors="replace")
    return replace(place, file=file.relative_to(tree).as_posix(), code=line.strip()[:_LONGEST_CODE] or None)


@lru_cache(maxsize=256)
def _source(tree: Path, package: str, name: str) -> Path | None:
    """Go names a file by its whole path. A JVM gives its name alone, and its folder is like its package."""
    if Path(name).is_absolute():
        return Path(name) if Path(name).is_relative_to(tree) and Path(name).is_file() else None
    files = [file for file in tree.rglob(f"*{Path(name).suffix}") if file.name == name]
    alike = [file for file in files if ".".join(file.parent.parts).endswith(f".{package}")]
    return min(alike) if alike else files[0] if len(files) == 1 else None
