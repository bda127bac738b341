"""Telling whether a build asked git about its commit, as one that stamps a version does.

Git and its libraries all start by reading `.git/HEAD`, which the file's time of access shows.
"""

import os
from contextlib import suppress
from pathlib import Path


def watch(tree: Path) -> None:
    """Forget the reads so far. On a file system that records no access, the file is left looking read."""
    head = tree / ".git/HEAD"
    with suppress(FileNotFoundError, NotADirectoryError):
        status = head.stat()
        # Most systems record an access only if the last one is older than the last change.
        unread = (0, status.st_mtime_ns)
        os.utime(head, ns=unread)
        head.read_bytes()
        os.utime(head, ns=unread if has_happened(tree) else (status.st_mtime_ns, status.st_mtime_ns))


def has_happened(tree: Path) -> bool:
    """Tell whether anything may have read a tree's repository since `watch`."""
    try:
        return (tree / ".git/HEAD").stat().st_atime_ns != 0
    except (FileNotFoundError, NotADirectoryError):
        return True
