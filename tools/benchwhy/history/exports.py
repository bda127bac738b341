"""A history for Apache Otava and for github-action-benchmark. Every value is a time, so less is better."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchwhy import cache, store
from benchwhy.history.lines import History, Trend
from benchwhy.report import export, names

# For Otava, 1 means that more is better.
_LESS_IS_BETTER = -1


def write(history: History, folder: Path) -> None:
    """Write otava/ and github-action-benchmark.json."""
    full_names = list(map(_full_name, history.trends))
    _for_otava(history, full_names, folder / "otava")
    newest = [
        {"name": name, "unit": _unit(trend), "value": trend.values[-1], "range": f"± {trend.error:.3g}"}
        for name, trend in zip(full_names, history.trends, strict=True)
        if trend.places[-1] == len(history.commits) - 1
    ]
    store.write(folder / "github-action-benchmark.json", export.indented(newest))


def _for_otava(history: History, full_names: Sequence[str], folder: Path) -> None:
    """Otava takes no gaps, so each line has a file. JSON is YAML."""
    times = [datetime.fromtimestamp(each.committed, UTC).isoformat() for each in history.commits]
    tests = {}
    for full_name, trend in zip(full_names, history.trends, strict=True):
        short = re.sub(r"[^\w.]+", "_", names.without_package(trend.benchmark), flags=re.ASCII)[:80]
        name, metric = f"{short}-{cache.key(full_name)[:8]}", "ratio" if trend.anchor else "nanos_per_operation"
        rows = zip(trend.places, trend.values, strict=True)
        stream = io.StringIO()
        csv.writer(stream).writerows(
            [("time", "commit", metric), *((times[at], history.commits[at].commit, value) for at, value in rows)]
        )
        store.write(folder / f"{name}.csv", stream.getvalue().encode())
        tests[name] = {
            "description": full_name,
            "type": "csv",
            "file": f"{name}.csv",
            "time_column": "time",
            "attributes": ["commit"],
            "metrics": {metric: {"direction": _LESS_IS_BETTER}},
        }
    store.write(folder / "otava.yaml", export.indented({"tests": tests, "test_groups": {"all": list(tests)}}))


def _full_name(trend: Trend) -> str:
    """The other tool joins whatever has one name, so this has all that keeps lines apart, and stays as it is."""
    facts = [*map("=".join, trend.params.items()), trend.mode, f"threads: {trend.threads}" if trend.threads else ""]
    facts += [f"JDK {trend.java}" if trend.java else "", trend.flags, trend.machine or f"anchor {trend.anchor}"]
    return f"{trend.benchmark} ({', '.join(filter(None, facts))})"


def _unit(trend: Trend) -> str:
    return "× anchor" if trend.anchor else "ns/op"
