"""Plain JMH, run with a benchmark's declared settings, and the figures in its JSON."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchwhy.system import jdk

_PERCENTILES = {"50.0": "p0.5", "99.0": "p0.99"}

# Each metric's value in each fork, by JMH's own name for a member or a counter.
Figures = dict[str, list[float]]


def run(classpath: str, arguments: Sequence[str], env: Mapping[str, str], result: Path) -> None:
    """Run JMH into a result file, unless an earlier run has filled it."""
    if result.exists():
        return
    result.parent.mkdir(parents=True, exist_ok=True)
    unfinished = result.with_suffix(".part")
    java = [str(jdk.find().tool("java")), "-Djmh.ignoreLock=true", "-cp", classpath, "org.openjdk.jmh.Main"]
    files = ["-rf", "json", "-rff", str(unfinished), "-o", str(result.with_suffix(".log"))]
    subprocess.run([*java, *arguments, *files], env=os.environ | dict(env), check=True)
    unfinished.rename(result)


def exactly(benchmark: str) -> str:
    """Return the pattern that selects one benchmark."""
    return f"^{re.escape(benchmark)}$"


def figures(results: Sequence[Path]) -> Figures | None:
    """Return the figures of the one case in some result files, or None if a fork of it failed."""
    merged: Figures = {}
    for result in results:
        if "<failure>" in result.with_suffix(".log").read_text() or not (entries := json.loads(result.read_bytes())):
            return None
        for name, value in _of_one_fork(entries[0]).items():
            merged.setdefault(name, []).append(value)
    return merged


def _of_one_fork(entry: dict[str, Any]) -> dict[str, float]:
    primary, values = entry["primaryMetric"], {}
    values["time"] = float(primary["score"])
    if entry["mode"] == "sample":
        values |= {name: primary["scorePercentiles"][level] for level, name in _PERCENTILES.items()}
    for name, metric in entry["secondaryMetrics"].items():
        if name == "gc.alloc.rate.norm":
            values["allocation"] = fmean(metric["rawData"][0])
        elif "." not in name:
            values[name] = float(metric["score"])
    return values
