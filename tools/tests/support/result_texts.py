"""Result files with known scores, as each harness prints them."""

import json
import re
from statistics import fmean


def jmh_entry(name, forks, *, params=None, mode="avgt", unit="us/op", **fields):
    raw = [fork if isinstance(fork, list) else [fork] for fork in forks]
    score = fmean(value for fork in raw for value in fork)
    metric = {"score": score, "scoreError": "NaN", "scoreUnit": unit, "rawData": raw}
    own = {"benchmark": f"a.b.{name}", "mode": mode, "threads": 1, "params": params or {}, "primaryMetric": metric}
    return own | fields


def jmh_json(*entries):
    return json.dumps(entries, indent=4) + "\n"


def jmh_csv(rows, mark=".", delimiter=","):
    """Each row is a name, a parameter, a score and a unit."""
    titles = ("Benchmark", "Mode", "Threads", "Samples", "Score", f"Score Error (99{mark}9%)", "Unit", "Param: p")
    lines = [[f'"{title}"' for title in titles]]
    for name, param, score, unit in rows:
        number = f"{score:.6f}".replace(".", mark)
        quoted = f'"{number}"' if mark == delimiter else number
        lines.append([f'"a.b.{name}"', f'"{_mode(unit)}"', "1", "5", quoted, "NaN", f'"{unit}"', f'"{param}"'])
    return "".join(delimiter.join(line) + "\r\n" for line in lines)


def jmh_text(rows, mark=".", sign="±"):
    lines = [f"{'Benchmark':24}{'(p)':>12}   Mode  Cnt {'Score':>16}   Error   Units"]
    for name, param, score, unit in rows:
        figures = f"{score:16.3f} {sign} {score / 100:.3f}".replace(".", mark)
        lines.append(f"{name:24}{param:>12} {_mode(unit):>6}    5 {figures} {unit:>7}")
    return "\n".join(lines) + "\n"


def jmh_padded(titles, rows):
    """Pad cells as JMH's table does: the name to the left, and the others to the right with two spaces between."""
    table = [["Benchmark", *titles, "Mode", "Cnt", "Score", "Error", "Units"], *rows]
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    padded = ([cell.rjust(width + 2) for cell, width in zip(row[1:], widths, strict=True)] for row in table)
    return "".join(row[0].ljust(first) + "".join(cells) + "\n" for row, cells in zip(table, padded, strict=True))


def jmh_log(name, forks):
    """Return the whole log of one benchmark in us/op, given each fork's iterations."""
    lines = ["# JMH version: 1.37", "# VM options: <none>", "# Threads: 1 thread", "# Benchmark mode: Average time"]
    lines.append(f"# Benchmark: a.b.{name}")
    for number, fork in enumerate(forks, 1):
        lines += ["", f"# Fork: {number} of {len(forks)}", "# Warmup Iteration   1: 999.000 us/op"]
        lines += [f"Iteration   {at}: {value:.3f} us/op" for at, value in enumerate(fork, 1)]
    values = [value for fork in forks for value in fork]
    lines += ["", f'Result "a.b.{name}":', f"  {fmean(values):.3f} us/op", "", "# Run complete. Total time: 00:00:09"]
    row = [name, "avgt", str(len(values)), f"{fmean(values):.3f}", "± 0.100", "us/op"]
    return "\n".join([*lines, "", jmh_padded([], [row])])


def _mode(unit):
    return "thrpt" if unit.startswith("ops/") else "avgt"


def mesos(*rows):
    return "".join(
        f"Agent resources size: {4 * size} ({size} frameworks)\nMade 20 reserve and unreserve operations in {time}\n"
        for size, time in rows
    )


GO = """goos: linux
goarch: amd64
pkg: example.com/one
cpu: A processor
BenchmarkSort/size=10/random-8   \t 1000\t       100.0 ns/op\t      64 B/op\t       2 allocs/op\t  7.000 swaps/op
BenchmarkSort/size=10/random-8   \t 1000\t       110.0 ns/op\t      64 B/op\t       2 allocs/op\t  7.000 swaps/op
BenchmarkSort/size=10/random-8   \t 1000\t       150.0 ns/op\t      64 B/op\t       2 allocs/op\t  7.000 swaps/op
BenchmarkTalks-8   \tstarting 3 servers
 500\t      2500 ns/op
--- FAIL: BenchmarkBroken-8
    one_test.go:9: no server
PASS
pkg: example.com/two
BenchmarkTalks 1 42.50 MB/s
"""

BENCH = """12:00:01 INFO starting
BENCH fork=1 requested=10 queues=11 op=refresh warmups=2 n=3 median_ms=41.5 all_ms=44.0,41.5,40.5
[INFO] BENCH fork=2 requested=10 queues=11 op=refresh warmups=2 n=3 median_ms=43.5 all_ms=43.5,43.0,45.5
BENCH fork=1 requested=10 queues=11 op=validate-legacy warmups=2 n=2 median_ms=0.0 all_ms=0.0,0.0
"""

GOOGLE = json.dumps(
    {
        "context": {"num_cpus": 2, "mhz_per_cpu": 2000},
        "benchmarks": [
            {"name": "BM_Copy/8/threads:2", "real_time": 1.5, "time_unit": "us", "items": float("nan")},
            {"name": "BM_Copy/8/threads:2", "real_time": 2500.0, "time_unit": "ns"},
            {"name": "BM_Copy/8/threads:2_mean", "real_time": 2.0, "time_unit": "us"},
            {"name": "BM_Copy/8/threads:2_stddev", "real_time": 0.7, "time_unit": "us"},
            {"name": "BM_Copy_BigO", "real_coefficient": 1.0},
            {"name": "BM_Only_mean", "run_type": "aggregate", "real_time": 7.5, "time_unit": "ms"},
            {"name": "BM_Only_cv", "run_type": "aggregate", "real_time": 0.1, "time_unit": "ms"},
            {"name": "BM_rolling_mean", "real_time": 3.5, "time_unit": "s"},
            {"name": "BM_Skipped", "skipped": True, "real_time": 0.0},
            {"name": "BM_Broken", "error_occurred": True, "error_message": "no disk", "real_time": 0.0},
        ],
    },
    indent=2,
)


def go_events(text):
    """Return Go's text as `go test -json` sends it, with a name and its figures in separate events."""
    parts = (part for line in text.splitlines(keepends=True) for part in re.split(r"(?<=  \t)", line))
    events = ({"Time": "2024-05-01T10:00:00Z", "Action": "output", "Package": "x", "Output": part} for part in parts)
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)
