"""The trends of a history. A trend is one case, measured in one way, commit after commit."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from benchwhy.analysis import comparison
from benchwhy.history.entries import Entry, Measurement
from benchwhy.model.machine import Machine
from benchwhy.model.metrics import TIME, Direction, Gate
from benchwhy.stats import changepoints


class Commit(Struct, frozen=True):
    """A measured commit. `committed` is in seconds since 1970."""

    commit: str
    committed: int
    subject: str


class Change(Struct, frozen=True):
    """A new level that begins at `commit`. Its cause may be any commit after `previous`, the last one measured."""

    commit: str
    previous: str
    change: float


class Trend(Struct, omit_defaults=True):
    """One metric of one case over time. `places` index the commits. `values` are ns/op, or ratios to the anchor.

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
    """Return the commits, oldest first. Those of one second, as after a rebase, are in order of measurement."""
    ordered = sorted(entries, key=lambda entry: (entry.committed, entry.created))
    return list({entry.commit: Commit(entry.commit, entry.committed, entry.subject) for entry in ordered}.values())


def trends(entries: Sequence[Entry], commits: Sequence[Commit], threshold: float, gate: Gate) -> list[Trend]:
    """Return the trends of every metric. Scores are joined only on one kind of machine, and ratios on any."""
    places = {commit.commit: place for place, commit in enumerate(commits)}
    lines: dict[tuple[str | None, str | None, str, object], dict[int, list[Measurement]]] = defaultdict(dict)
    for entry in entries:
        run_machine = _described(entry.machine)
        for case in (*entry.measurements, *entry.metrics):
            own_machine = _described(case.machine) if case.machine else run_machine
            machine = None if entry.anchor else own_machine
            key = (case.benchmark, *sorted(case.params.items()), case.mode, case.threads, case.java, case.flags)
            key += (case.metric, case.unit, case.direction)
            lines[machine, entry.anchor, entry.conditions, key].setdefault(places[entry.commit], []).append(case)
    all_trends = []
    for (machine, anchor, conditions, _), points in lines.items():
        trend = _trend(dict(sorted(points.items())), commits, threshold, gate)
        trend.machine = machine
        trend.anchor = anchor
        trend.flags = f"{trend.flags} {conditions}".strip()
        all_trends.append(trend)
    return sorted(all_trends, key=lambda trend: (trend.benchmark, trend.places[0]))


def _trend(points: dict[int, list[Measurement]], commits: Sequence[Commit], threshold: float, gate: Gate) -> Trend:
    """Return a trend with its change points. The runs of one commit count once, so reruns cannot pass for a level."""
    places = list(points)
    logs = [fmean([math.log(max(run.value, 1e-30)) for run in runs]) for runs in points.values()]
    last = points[places[-1]][-1]
    worse = [-log for log in logs] if last.direction == "higher" else logs
    changes = [
        Change(commits[places[step]].commit, commits[places[step - 1]].commit, change)
        for step, change in changepoints.steps(worse, comparison.threshold_of(last.metric, gate, threshold))
    ]
    values = [float(f"{math.exp(log):.6g}") for log in logs]
    trend = Trend(
        last.benchmark, last.params, last.mode, places, values, last.error, changes, last.java, last.threads, last.flags
    )
    trend.metric = last.metric
    trend.unit = last.unit
    trend.direction = last.direction
    return trend


def _described(machine: Machine) -> str:
    """Return a machine's kind. Memory is rounded, since machines of one kind differ by a few pages."""
    return f"{machine.processor} × {machine.cpus:g}, {machine.memory_bytes / 2**30:.0f} GiB, {machine.system}"
