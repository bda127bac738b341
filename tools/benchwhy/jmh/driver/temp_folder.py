"""A fork's own folder for temporary files, so that no fork reads what another wrote."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchwhy.jmh.driver.launch import Launch

_FLAG = "-Djava.io.tmpdir="


@dataclass(frozen=True)
class TempFolder:
    """The flag, which must follow the user's, and the variables that give a JVM and its children the folder."""

    flag: str
    env: dict[str, str]


@contextmanager
def of(launch: Launch, cwd: Path) -> Iterator[TempFolder]:
    """Lend a new folder. It lies inside any that the user's flags name, which may have been chosen for its disk."""
    named = [cwd / flag.removeprefix(_FLAG) for flag in launch.all_user_flags if flag.startswith(_FLAG)]
    parent = named[-1] if named else None
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="benchwhy-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield TempFolder(f"{_FLAG}{folder}", {"TMPDIR": folder})
