"""The errors for a process that had to be ended."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from benchwhy.deadlock import go_output
from benchwhy.model.deadlocks import Hang
from benchwhy.model.errors import HungError
from benchwhy.store import run_store
from benchwhy.system import atomic, secrets


def hung(name: str, hang: Hang, dumps: Sequence[str], log: Path) -> HungError:
    """Keep the dumps beside the log, and return the error that tells of the hang."""
    files = [log.with_name(f"{log.stem}-dump-{number}.txt") for number in range(1, len(dumps) + 1)]
    for file, dump in zip(files, dumps, strict=True):
        atomic.write(file, secrets.redact(dump).encode(errors="replace"))
    code = "deadlocked" if hang.kind == "deadlock" else "limit" if hang.at_limit else "stalled"
    error = HungError(code, "", log, name=name, seconds=round(hang.seconds))
    error.hang = replace(hang, dumps=list(map(run_store.relative_to_run, files)))
    return error


def with_goroutines(name: str, hang: Hang | None, output: str, log: Path, tree: Path | None) -> HungError | None:
    """Return the error for a Go program that printed its goroutines as it hung, or that found them all asleep."""
    start = max(output.rfind(go_output.ALL_ASLEEP), output.rfind("SIGQUIT: quit") if hang else -1)
    if start < 0:
        return None
    stuck = go_output.goroutines(output[start:], tree)
    hang = replace(hang or Hang("deadlock", []), threads=[waiter.thread for waiter in stuck], stuck=stuck)
    return hung(name, hang, [output[start:]], log)
