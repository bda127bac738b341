"""The machine as this process may use it, inside a container or not."""

import os
import platform
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from benchwhy.model.errors import MachineError
from benchwhy.model.machine import Machine
from benchwhy.system import console

CGROUPS = Path("/sys/fs/cgroup")


def describe() -> Machine:
    """Return the facts that a report records."""
    model = re.search(r"model name\s*: (.+)", _read_or_empty(Path("/proc/cpuinfo")))
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    cpus = min(sum(map(len, cores())) or os.cpu_count() or 1, cpu_quota())
    memory = min(psutil.virtual_memory().total, memory_limit())
    return Machine(system, model[1] if model else platform.processor(), cpus, memory)


def cores() -> list[list[int]]:
    """Return the process's CPUs by core. macOS has none. CPU 0 comes last, since it serves most interrupts."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    by_core: dict[str, list[int]] = {}
    for cpu in sorted(os.sched_getaffinity(os.getpid()), reverse=True):
        core = _read_or_empty(Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"))
        by_core.setdefault(core or str(cpu), []).append(cpu)
    return list(by_core.values())


def usable_cpus() -> list[int]:
    """Return the CPUs of the calling thread, which may be in a lane, with one of each core first."""
    return [cpu for cpus in zip_longest(*cores()) for cpu in cpus if cpu in os.sched_getaffinity(0)]


@contextmanager
def on_all_cpus() -> Iterator[None]:
    """Let the calling thread, and what it starts, leave its lane during a block."""
    own = usable_cpus()
    if own:
        os.sched_setaffinity(0, os.sched_getaffinity(os.getpid()))
    try:
        yield
    finally:
        if own:
            os.sched_setaffinity(0, own)


def cpu_quota(cgroups: Path = CGROUPS) -> float:
    """Return how many CPUs' worth of time a container allows."""
    quotas = [_read_or_empty(folder / "cpu.max").split() for folder in _process_cgroups(cgroups)]
    quotas.append([_read_or_empty(cgroups / f"cpu/cpu.cfs_{name}_us") for name in ("quota", "period")])
    return min((int(pair[0]) / int(pair[1]) for pair in quotas if pair and pair[0].isdigit()), default=float("inf"))


def memory_limit(cgroups: Path = CGROUPS) -> int:
    """Return how many bytes a container allows."""
    limits = [_read_or_empty(folder / "memory.max") for folder in _process_cgroups(cgroups)]
    limits.append(_read_or_empty(cgroups / "memory/memory.limit_in_bytes"))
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
        raise MachineError(
            "{file} belongs to another user. Have them remove it, or set TMPDIR.", file=lock.lock_file
        ) from error
    try:
        yield
    finally:
        lock.release()


def _process_cgroups(cgroups: Path) -> list[Path]:
    """Return this process's cgroup (version 2) and those above it, any of which can set a limit."""
    match = re.search(r"^0::/(.*)", _read_or_empty(Path("/proc/self/cgroup")), re.MULTILINE)
    cgroup = Path(match[1] if match else "")
    return [cgroups / folder for folder in (cgroup, *cgroup.parents)]


def _read_or_empty(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
