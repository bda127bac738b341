"""Samples and logs without what no analysis reads, and without the paths and addresses of the machine."""

import re
from collections.abc import Sequence

from benchwhy.jmh.explain.causes import fork_decisions
from benchwhy.jmh.explain.causes.attribution import IsOwn
from benchwhy.jmh.explain.causes.recorded import Stacks
from benchwhy.jvm.stacks import Sample

_ELEMENT = re.compile(
    r"<(compilation_log|start_compile_thread|task|task_done|klass|method|/?parse|call|inline_success|inline_fail"
    r"|virtual_call|eliminate_allocation|jvms|failure|nmethod|uncommon_trap|dependency_failed|make_not_entrant"
    r"|make_not_compilable)\b"
)
_UNREAD_ATTRIBUTE = re.compile(
    r" (?!(?:bytes|compile_id|compiler|holder|id|method|name|osr_bci|reason|stamp|success|type|virtual)=)\w+='[^']*'"
)
_TASK_METHOD = re.compile(r"method='(\S+) (\S+)")
_FOLDERS = re.compile(r"^/.*/")


def stacks(recorded: Stacks, is_own: IsOwn) -> Stacks:
    """Return a stretch's samples without those of idle threads."""
    return Stacks(recorded.focus_kind, wall(recorded.wall, is_own), _plain(recorded.alloc), _plain(recorded.focus))


def wall(samples: Sequence[Sample], is_own: IsOwn) -> list[Sample]:
    """Return the samples of JMH's workers, and of other threads in the project's code."""
    return _plain([sample for sample in samples if sample.is_workers or any(map(is_own, sample.frames))])


def log(text: str, samples: Sequence[Sample]) -> str:
    """Return the run-time events of a compilation log, and C2's compilations of the code in some samples."""
    roots = fork_decisions.hot_roots(samples)
    run_time, *threads = text.split("<compilation_log ")
    kept = [line for line in run_time.split("\n") if "compiler='c1'" not in line.lower()]
    for thread in threads:
        start, *tasks = thread.split("\n<task ")
        if "name='C2 " in start:
            kept += f"<compilation_log {start}".split("\n")
            kept += [line for task in tasks if _root(task) in roots for line in f"<task {task}".split("\n")]
    lines = (_UNREAD_ATTRIBUTE.sub("", line) for line in kept if _ELEMENT.match(line))
    return "\n".join(lines).replace("<compilation_log>", "<compilation_log >")


def _root(task: str) -> str:
    match = _TASK_METHOD.search(task)
    return f"{match[1]}.{match[2]}".replace("/", ".") if match else ""


def _plain(samples: Sequence[Sample]) -> list[Sample]:
    """Name each native library without its folder."""
    return [
        sample._replace(frames=tuple(frame._replace(name=_FOLDERS.sub("", frame.name)) for frame in sample.frames))
        for sample in samples
    ]
