"""The frames of a thread dump, and their lines of source."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from benchwhy.jvm import stacks
from benchwhy.model.deadlocks import StackFrame, Waiter

_FRAME = re.compile(r"(?P<method>[^(]*)\((?:[^)]*/)?(?:(?P<file>[^:)]+):(?P<line>\d+)|[^)]*)\)")
_LONGEST_CODE = 200


def parse_frame(text: str) -> StackFrame:
    """Read a frame such as a.B.c(B.java:12)."""
    match = _FRAME.match(text)
    return StackFrame(match["method"], match["file"], int(match["line"] or 0) or None) if match else StackFrame(text)


def is_users(frame: StackFrame) -> bool:
    """Tell whether a dump's frame is the project's or a library's."""
    return stacks.is_users(frame.method, in_dump=True)


def waiter(thread: str, stack: Sequence[StackFrame], tree: Path | None) -> Waiter:
    """Return a thread with its innermost frame in the user's code."""
    depth = next((depth for depth, frame in enumerate(stack) if is_users(frame)), None)
    if depth is None:
        return Waiter(thread, list(stack), stack[0] if stack else None)
    return Waiter(thread, list(stack), with_code(stack[depth], tree), stack[depth - 1].method if depth else None)


def with_code(frame: StackFrame, tree: Path | None) -> StackFrame:
    """Add the text of the line, and the file's path in the tree."""
    file = _source(tree, frame.method.rsplit(".", 2)[0], frame.file) if tree and frame.file else None
    if tree is None or file is None or frame.line is None:
        return frame
    line = b"".join(file.read_bytes().splitlines()[frame.line - 1 : frame.line]).decode(errors="replace")
    return replace(frame, file=file.relative_to(tree).as_posix(), code=line.strip()[:_LONGEST_CODE] or None)


@lru_cache(maxsize=256)
def _source(tree: Path, package: str, name: str) -> Path | None:
    """Find a frame's source file. Go gives the whole path, and a JVM only the name, in the package's folder."""
    if Path(name).is_absolute():
        return Path(name) if Path(name).is_relative_to(tree) and Path(name).is_file() else None
    files = [file for file in tree.rglob(f"*{Path(name).suffix}") if file.name == name]
    in_package = [file for file in files if ".".join(file.parent.parts).endswith(f".{package}")]
    return min(in_package) if in_package else files[0] if len(files) == 1 else None
