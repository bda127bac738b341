"""Go's profiles, read with `go tool pprof`."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchwhy.jvm.stacks import Frame, Sample
from benchwhy.profiler.profile_job import ProfileJob
from benchwhy.system import processes

# The test binary's flags for each mode. {} is the profile's file.
FLAGS = {
    "cpu": ("-test.cpuprofile={}",),
    "lock": ("-test.mutexprofile={}", "-test.mutexprofilefraction=1"),
    "alloc": ("-test.memprofile={}", "-test.memprofilerate=65536"),
}
_MEASURES = {
    "cpu": ("-sample_index=samples",),
    "lock": ("-sample_index=delay", "-unit=ns"),
    "alloc": ("-sample_index=alloc_space", "-unit=B"),
}
_SEPARATOR = re.compile(r"^-+\+-+$", re.MULTILINE)
_FRAME = re.compile(r"^ *(?:(?P<weight>[\d.]+)\w*)? {3}(?P<name>\S.*?) (?P<file>/.*?):(?P<line>\d+)", re.MULTILINE)
_SIZE = re.compile(r"^ *bytes: +(\S+)", re.MULTILINE)


def describe(job: ProfileJob, go: str, binary: str, profile: Path, cwd: Path) -> None:
    """Write a profile's summary and stacks, rank them and draw them."""
    mode = job.profile.mode

    def pprof(*flags: str) -> str:
        return processes.output_of([go, "tool", "pprof", *_MEASURES[mode], *flags, binary, profile], "pprof", cwd=cwd)

    job.file("summary", "summary.txt").write_text(pprof("-top"), encoding="utf-8", errors="replace")
    root = processes.capture([go, "env", "GOROOT"], cwd=cwd).out.strip()
    job.draw(list(_samples(pprof("-traces", "-lines"), mode, root)), if_none="no-go-samples")


def _samples(traces: str, mode: str, root: str) -> Iterator[Sample]:
    """Parse pprof's traces. As in a JVM's profile, an allocation's or a lock's stack ends in a frame naming it."""
    for trace in _SEPARATOR.split(traces)[1:]:
        lines = list(_FRAME.finditer(trace))
        if not (lines and float(lines[0]["weight"] or 0)):
            continue
        frames = [
            Frame(
                re.sub(r"\[.*\]", "[...]", line["name"]).replace(";", ","),
                int(line["line"]),
                "j",
                standard=line["file"].startswith(f"{root}/") or line["name"] == "main.main",
            )
            for line in reversed(lines)
        ]
        if mode == "alloc":
            frames.append(Frame(f"{size[1]} objects" if (size := _SIZE.search(trace)) else "objects", 0, "i"))
        elif mode == "lock":
            frames.append(Frame(re.sub(r"[(*)]|\.\w+$", "", frames[-1].name), 0, "i"))
        yield Sample("goroutines", tuple(frames), float(lines[0]["weight"]))
