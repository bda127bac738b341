"""A generated suite of 1,000 cases of which a change reaches 10, the same at ten times the cases, and a comment.

The suite has 200 methods with 5 sizes each. The change adds a fifth to the work of one method, and edits another at no
cost. So the first one's cases should be `slower`, the second's `unchanged` or `not-slower`, and all others
`not-reached`. The other head changes a comment, and should reach nothing. With 50 sizes the change is only planned,
first with new traces and then with stored ones.

A time is that of the whole command, with its traces and without its builds. The memory is the most that benchwhy and
its JVMs held together, read twice a second.
"""

import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from dev.benchmark.lab import COMPLETED, Lab
from dev.scratch import BENCHWHY, ROOT, Scratch, report_in

_METHODS, _SIZES = 200, 5
_BODIES = (
    "for (int at = 0; at < size; at++) { sum = sum * 31 + (sum >>> 7 ^ at); }",
    "for (int at = 0; at < size; at++) { sum += Long.toString(sum & 0xFFFFF, 16).length(); }",
    "for (int at = 0; at < size; at++) { sum += Long.bitCount(sum * 0x9E3779B97F4A7C15L) + 1; }",
)
_SOURCE = """\
package suite;

import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Case{number} {{
    @Param({{{sizes}}})
    int size;
    long seed = {number};

    @Benchmark
    public long run() {{
        return work(seed, size);
    }}

    // The work.
    static long work(long sum, int size) {{
        for (int round = 0; round < 10; round++) {{
            {body}
        }}
        return sum;
    }}
}}
"""
_CHANGES = {
    "Case60.java": {"round < 10": "round < 12"},
    "Case152.java": {"return sum;": "return size < 0 ? -1 : sum;"},
}
_COMMENT = {"Case7.java": {"// The work.": "// The work,\n    // in ten rounds."}}


def measure(lab: Lab, _rounds: int) -> Iterator[str]:
    """Compare the change, with the traces that it needs, and the comment."""
    return _compare(lab)


def short(lab: Lab, _rounds: int) -> Iterator[str]:
    """Do the same at the largest size alone. A budget of 5 minutes keeps it short on a noisy machine."""
    return _compare(lab, "--param", f"size={_sizes(_SIZES)[-1]}", "--budget", "5m")


def _compare(lab: Lab, *flags: str) -> Iterator[str]:
    project = _project(lab)
    for head in ("change", "comment"):
        output = lab.folder / head
        cost = _run(project, "compare", "--base", "main", "--head", head, "--output", output, *flags)
        cases = report_in(output)["cases"]
        by_class = Counter(
            (case["benchmark"].split(".")[-2] if "pairs" in case else "others", case["verdict"]) for case in cases
        )
        yield f"{head:8}{cost}  {dict(by_class)}"


def tenfold(lab: Lab, _rounds: int) -> Iterator[str]:
    """Plan the change with new traces, and compare the comment, at 5 and at 50 sizes."""
    project = _project(lab)
    for count in (_SIZES, 10 * _SIZES):
        flags = ("compare", "--base", "main", "--param", f"size={','.join(_sizes(count))}")
        traces = ("--traces", lab.folder / f"traces-{count}", "--budget", "4h")
        comment = _run(project, *flags, "--head", "comment", "--output", lab.folder / f"comment-{count}")
        yield f"{_METHODS * count:6} cases  comment  {comment}"
        for state in ("traced", "stored"):
            cost = _run(project, *flags, "--head", "change", "--dry-run", *traces)
            yield f"{_METHODS * count:6} cases  {state:9}{cost}"


def _sizes(count: int) -> list[str]:
    return [str(100 * (step + 1)) for step in range(count)]


def _project(lab: Lab) -> Path:
    """Return the suite's repository, with each branch built."""
    if (folder := lab.folder / "suite").exists():
        return folder
    (sources := lab.folder / "suite-seed/src/main/java/suite").mkdir(parents=True)
    (lab.folder / "suite-seed/pom.xml").write_bytes((ROOT / "tools/dev/conformance/project/pom.xml").read_bytes())
    sizes = ", ".join(f'"{size}"' for size in _sizes(_SIZES))
    for number in range(_METHODS):
        text = _SOURCE.format(number=number, sizes=sizes, body=_BODIES[number % len(_BODIES)])
        (sources / f"Case{number}.java").write_text(text)
    scratch = Scratch.copy_of(lab.folder / "suite-seed", folder)
    for ref in ("main", scratch.branch("change", _CHANGES), scratch.branch("comment", _COMMENT)):
        _run(folder, "build", "--ref", ref)
    return folder


def _run(project: Path, *arguments: str | Path) -> str:
    """Run benchwhy, and return its status, its time and the most memory that it and its JVMs held together."""
    start, most = time.monotonic(), 0
    with psutil.Popen([*BENCHWHY, *arguments], cwd=project, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                most = max(most, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
    if process.returncode not in COMPLETED:
        raise RuntimeError(f"benchwhy {arguments[0]} exited with {process.returncode}")
    return f"status {process.returncode} {time.monotonic() - start:7.1f} s {most / 1e6:6.0f} MB"
