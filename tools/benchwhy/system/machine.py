"""The machine as this process may use it, inside a container or not."""

import os
import platform
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from benchwhy.model.errors import UserError
from benchwhy.model.run import Machine
from benchwhy.system import console

CGROUPS = Path("/sys/fs/cgroup")


def describe() -> Machine:
    """Return the facts that a report records."""
    model = re.search(r"model name\s*: (.+)", _text(Path("/proc/cpuinfo")))
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    cpus = min(len(usable_cpus()) or os.cpu_count() or 1, cpu_quota())
    return Machine(
        system, model[1] if model else platform.processor(), cpus, min(psutil.virtual_memory().total, memory_limit())
    )


def usable_cpus() -> list[int]:
    """Return the CPUs that threads can be pinned to, one of each core first. macOS has none."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    by_core: dict[str, list[int]] = {}
    # CPU 0 comes last, since it serves most interrupts.
    for cpu in sorted(os.sched_getaffinity(0), reverse=True):
        core = _text(Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"))
        by_core.setdefault(core or str(cpu), []).append(cpu)
    return [
        cpu
        for _, cpu in sorted(
            ((at, cpu) for cpus in by_core.values() for at, cpu in enumerate(cpus)), key=lambda entry: entry[0]
        )
    ]


def cpu_quota(cgroups: Path = CGROUPS) -> float:
    """Return how many CPUs' worth of time a container allows."""
    quotas = [_text(folder / "cpu.max").split() for folder in _own_cgroups(cgroups)]
    quotas.append([_text(cgroups / f"cpu/cpu.cfs_{name}_us") for name in ("quota", "period")])
    return min((int(pair[0]) / int(pair[1]) for pair in quotas if pair and pair[0].isdigit()), default=float("inf"))


def memory_limit(cgroups: Path = CGROUPS) -> int:
    """Return how many bytes a container allows."""
    limits = [_text(folder / "memory.max") for folder in _own_cgroups(cgroups)]
    limits.append(_text(cgroups / "memory/memory.limit_in_bytes"))
    return min((int(limit) for limit in limits if limit.isdigit()), default=1 << 62)


def free_memory() -> int:
    """Return how many bytes the forks may take."""
    return int(min(psutil.virtual_memory().available, memory_limit() - psutil.Process().memory_info().rss))


@contextmanager
def exclusive() -> Iterator[None]:
    """Keep other benchwhy runs from measuring. This stands in for JMH's lock, which admits one fork only."""
    lock = FileLock(Path(tempfile.gettempdir()) / "benchwhy.lock", mode=0o666, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        console.say("Waiting for another benchwhy run on this machine")
        lock.acquire(poll_interval=0.5)
    except PermissionError as error:
        raise UserError(
            "{lock_file} belongs to another user. Have them remove it, or set TMPDIR.", lock_file=lock.lock_file
        ) from error
    try:
        yield
    finally:
        lock.release()


def _own_cgroups(cgroups: Path) -> list[Path]:
    """Return this process's cgroup (version 2) and those above it, any of which can set a limit."""
    found = re.search(r"^0::/(.*)", _text(Path("/proc/self/cgroup")), re.MULTILINE)
    own = Path(found[1] if found else "")
    return [cgroups / folder for folder in (own, *own.parents)]


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
