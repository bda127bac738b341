"""The errors for a process that had to be ended."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from benchwhy.deadlock import go_output
from benchwhy.model.deadlocks import Hang
from benchwhy.model.errors import FailureError, HungError, OutputLimitError
from benchwhy.store import run_store
from benchwhy.system import atomic, secrets


def hung(name: str, hang: Hang, dumps: Sequence[str], log: Path) -> HungError:
    """Keep the dumps beside the log, and return the error that tells of the hang."""
    files = [log.with_name(f"{log.stem}-dump-{number}.txt") for number in range(1, len(dumps) + 1)]
    for file, dump in zip(files, dumps, strict=True):
        atomic.write(file, secrets.redact(dump).encode(errors="replace"))
    if hang.kind == "deadlock":
        what = f"{name} deadlocked."
    elif hang.at_limit:
        what = f"{name} did not end in {hang.seconds:.0f} s, which is past the hard limit."
    else:
        what = f"{name} stalled: no progress in {hang.seconds:.0f} s. If it is only slow, raise --deadlock-timeout."
    return HungError(f"{what}\nIts log is {log}", replace(hang, dumps=list(map(run_store.within_its_run, files))))


def with_goroutines(name: str, hang: Hang | None, output: str, log: Path, tree: Path | None) -> HungError | None:
    """Return the error for a Go program that printed its goroutines as it hung, or that found them all asleep."""
    start = max(output.rfind(go_output.ALL_ASLEEP), output.rfind("SIGQUIT: quit") if hang else -1)
    if start < 0:
        return None
    stuck = go_output.goroutines(output[start:], tree)
    hang = replace(hang or Hang("deadlock", []), threads=[each.thread for each in stuck], stuck=stuck)
    return hung(name, hang, [output[start:]], log)


def flooded(name: str, limit_bytes: int, log: Path) -> FailureError:
    """Return the error for a process whose results are among more output than can be read."""
    return OutputLimitError(
        f"{name} printed more than {limit_bytes // 10**6} MB.\n"
        f"Its results cannot be read from so much. Have it print less, or write them to a file.\nIts log is {log}"
    )
