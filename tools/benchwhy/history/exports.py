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
from benchwhy.model import run
from benchwhy.model.metrics import TIME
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


def _for_otava(history: History, named: Sequence[tuple[str, Trend]], folder: Path) -> None:
    """Otava takes no gaps, so each line has a file. JSON is YAML."""
    times = [datetime.fromtimestamp(each.committed, UTC).isoformat() for each in history.commits]
    tests = {}
    for full_name, trend in named:
        short = re.sub(r"[^\w.]+", "_", run.without_package(trend.benchmark), flags=re.ASCII)[:80]
        name = f"{short}-{_suffix(full_name)}"
        metric = "ratio" if trend.anchor else "nanos_per_operation" if trend.metric == TIME else "value"
        rows = zip(trend.places, trend.values, strict=True)
        stream = io.StringIO()
        csv.writer(stream).writerows(
            [("time", "commit", metric), *((times[at], history.commits[at].commit, value) for at, value in rows)]
        )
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
    """Return the digest in a line's file name. Otava knows a line by that name, so it must never change."""
    return hashlib.sha256(f"({full_name!a},)".encode()).hexdigest()[:8]


def _full_name(trend: Trend) -> str:
    """The other tool joins whatever has one name, so this has all that keeps lines apart, and stays as it is."""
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
