"""From entries to lines: one case, measured in one way, commit after commit."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from benchwhy.analysis import comparison
from benchwhy.history.entries import Entry, Measurement
from benchwhy.model.metrics import TIME, Direction, Gate
from benchwhy.model.run import Machine
from benchwhy.stats import changepoints


class Commit(Struct, frozen=True):
    """`committed` is in seconds since 1970."""

    commit: str
    committed: int
    subject: str


class Change(Struct, frozen=True):
    """A new level that begins at `commit`. Its cause may be any commit after `previous`, the last one measured."""

    commit: str
    previous: str
    change: float


class Trend(Struct, omit_defaults=True):
    """`places` are among the history's commits. `values` are nanoseconds per operation, or ratios to the anchor.

    The values of another `metric` are in its `unit`, and its `direction` says which way is better.
    """

    benchmark: str
    params: dict[str, str]
    mode: str
    places: list[int]
    values: list[float]
    error: float
    changes: list[Change]
    java: str | None = None
    threads: int | None = None
    flags: str = ""
    machine: str | None = None
    anchor: str | None = None
    metric: str = TIME
    unit: str = ""
    direction: Direction = "lower"


class History(Struct):
    """The report.json of `history`. Commits are oldest first. `trends` are of time, and `metrics` of the rest."""

    schema: str
    kind: str
    runs: int
    commits: list[Commit]
    trends: list[Trend]
    metrics: list[Trend]


def commits_of(entries: Sequence[Entry]) -> list[Commit]:
    """Commits of the same second, as after a rebase, are in the order in which they were measured."""
    ordered = sorted(entries, key=lambda entry: (entry.committed, entry.created))
    return list({each.commit: Commit(each.commit, each.committed, each.subject) for each in ordered}.values())


def trends(entries: Sequence[Entry], commits: Sequence[Commit], threshold: float, gate: Gate) -> list[Trend]:
    """Return the lines of every metric.

    Scores are joined only on one kind of machine. Ratios to an anchor are joined on any.
    """
    places = {each.commit: place for place, each in enumerate(commits)}
    lines: dict[tuple[str | None, str | None, str, object], dict[int, list[Measurement]]] = defaultdict(dict)
    for entry in entries:
        usual = _described(entry.machine)
        for each in (*entry.measurements, *entry.metrics):
            machine = None if entry.anchor else _described(each.machine) if each.machine else usual
            case = (each.benchmark, *sorted(each.params.items()), each.mode, each.threads, each.java, each.flags)
            case += (each.metric, each.unit, each.direction)
            lines[machine, entry.anchor, entry.conditions, case].setdefault(places[entry.commit], []).append(each)
    made = []
    for (machine, anchor, conditions, _), points in lines.items():
        trend = _trend(dict(sorted(points.items())), commits, threshold, gate)
        trend.machine, trend.anchor, trend.flags = machine, anchor, f"{trend.flags} {conditions}".strip()
        made.append(trend)
    return sorted(made, key=lambda trend: (trend.benchmark, trend.places[0]))


def _trend(points: dict[int, list[Measurement]], commits: Sequence[Commit], threshold: float, gate: Gate) -> Trend:
    """The runs of one commit count once, so that a quiet week cannot pass for a level."""
    places = list(points)
    logs = [fmean([math.log(max(each.value, 1e-30)) for each in runs]) for runs in points.values()]
    last = points[places[-1]][-1]
    worse = [-log for log in logs] if last.direction == "higher" else logs
    found = [
        Change(commits[places[at]].commit, commits[places[at - 1]].commit, change)
        for at, change in changepoints.steps(worse, comparison.threshold_of(last.metric, gate, threshold))
    ]
    values = [float(f"{math.exp(log):.6g}") for log in logs]
    trend = Trend(
        last.benchmark, last.params, last.mode, places, values, last.error, found, last.java, last.threads, last.flags
    )
    trend.metric, trend.unit, trend.direction = last.metric, last.unit, last.direction
    return trend


def _described(machine: Machine) -> str:
    """Machines of one kind differ by a few pages of memory."""
    return f"{machine.processor} × {machine.cpus:g}, {machine.memory_bytes / 2**30:.0f} GiB, {machine.system}"
