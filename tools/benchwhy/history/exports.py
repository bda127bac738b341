"""A history for Apache Otava and for github-action-benchmark. The latter takes less to be better."""

import csv
import hashlib
import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchwhy.formats import json_text
from benchwhy.history.timelines import History, Trend
from benchwhy.model.metrics import TIME
from benchwhy.model.names import without_package
from benchwhy.system import atomic

_DIRECTIONS = {"higher": 1, "lower": -1}


def write(history: History, folder: Path) -> None:
    """Write otava/ and github-action-benchmark.json."""
    trends = [*history.trends, *history.metrics]
    full_names = list(map(_full_name, trends))
    _for_otava(history, list(zip(full_names, trends, strict=True)), folder / "otava")
    newest = [
        {"name": name, "unit": _unit(trend), "value": _cost(trend), "range": f"± {trend.error:.3g}"}
        for name, trend in zip(full_names, trends, strict=True)
        if trend.places[-1] == len(history.commits) - 1
    ]
    atomic.write(folder / "github-action-benchmark.json", json_text.indented(newest))


def _for_otava(history: History, named_trends: Sequence[tuple[str, Trend]], folder: Path) -> None:
    """Write Otava's settings, as JSON, which is YAML too. Each trend has its own CSV file, as Otava takes no gaps."""
    times = [datetime.fromtimestamp(commit.committed, UTC).isoformat() for commit in history.commits]
    tests = {}
    for full_name, trend in named_trends:
        short = re.sub(r"[^\w.]+", "_", without_package(trend.benchmark), flags=re.ASCII)[:80]
        name = f"{short}-{_suffix(full_name)}"
        metric = _name_of_value(trend)
        points = zip(trend.places, trend.values, strict=True)
        rows = [(times[place], history.commits[place].commit, value) for place, value in points]
        csv.writer(stream := io.StringIO()).writerows([("time", "commit", metric), *rows])
        atomic.write(folder / f"{name}.csv", stream.getvalue().encode())
        tests[name] = {
            "description": full_name,
            "type": "csv",
            "file": f"{name}.csv",
            "time_column": "time",
            "attributes": ["commit"],
            "metrics": {metric: {"direction": _DIRECTIONS[trend.direction]}},
        }
    atomic.write(folder / "otava.yaml", json_text.indented({"tests": tests, "test_groups": {"all": list(tests)}}))


def _suffix(full_name: str) -> str:
    """Return the digest in a trend's file name. Otava knows a trend by that name, so it must never change."""
    return hashlib.sha256(f"({full_name!a},)".encode()).hexdigest()[:8]


def _full_name(trend: Trend) -> str:
    """Return a trend's unique name. github-action-benchmark joins values by name, so it must never change."""
    facts = [*map("=".join, trend.params.items()), trend.mode, f"threads: {trend.threads}" if trend.threads else ""]
    facts += [f"JDK {trend.java}" if trend.java else "", trend.flags, trend.machine or f"anchor {trend.anchor}"]
    metric = "" if trend.metric == TIME else f":{trend.metric}"
    return f"{trend.benchmark}{metric} ({', '.join(filter(None, facts))})"


def _unit(trend: Trend) -> str:
    if trend.anchor or trend.metric == TIME:
        return "× anchor" if trend.anchor else "ns/op"
    return trend.unit if trend.direction == "lower" else f"1 / ({trend.unit or trend.metric})"


def _cost(trend: Trend) -> float:
    return trend.values[-1] if trend.direction == "lower" else 1 / trend.values[-1]


def _name_of_value(trend: Trend) -> str:
    if trend.anchor:
        return "ratio"
    return "nanos_per_operation" if trend.metric == TIME else "value"
