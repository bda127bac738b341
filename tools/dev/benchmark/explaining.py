"""Explanations of regressions that are hard to place, idle and under load, and of unstable scores."""

from collections.abc import Iterator
from contextlib import nullcontext
from statistics import median
from typing import Any

from dev.benchmark import hard_plants, load
from dev.benchmark.lab import Lab

# Each benchmark, and the method that makes it unstable if that was planted.
_UNSTABLE = {
    "UnstableBenchmark.lookUp": "Table.find",
    "UnstableBenchmark.dispatch": "Pipeline.apply",
    "UnstableBenchmark.write": "Journal.append",
    "PartitionBenchmark.route": None,
    "ParseBenchmark.line": None,
    "CollectionBenchmark.hashMap": None,
}


def idle(lab: Lab, _rounds: int) -> Iterator[str]:
    """Explain each regression, and identical code."""
    return _explain_all(lab, is_loaded=False)


def loaded(lab: Lab, _rounds: int) -> Iterator[str]:
    """Do the same beside noisy neighbours."""
    return _explain_all(lab, is_loaded=True)


def instability(lab: Lab, _rounds: int) -> Iterator[str]:
    """Explain three planted causes, a steady benchmark, and two whose forks differ by themselves."""
    for benchmark, planted in _UNSTABLE.items():
        outcome = lab.run_on("explain", benchmark, "--ref", "main")
        found = outcome.case["instability"]
        contrasts = [
            f"{key} {found[key]['change']:+.0%}: {_first(found[key])}" for key in ("forks", "moments") if key in found
        ]
        yield f"{benchmark:28}{outcome.seconds:4.0f} s  {found['speeds']:7}{'; '.join(contrasts)}  (planted: {planted})"


def _explain_all(lab: Lab, *, is_loaded: bool) -> Iterator[str]:
    heads, right, seconds = [lab.plant(plant.name, plant.edits) for plant in hard_plants.ALL], 0, []
    with load.bursty() if is_loaded else nullcontext():
        for plant, head in zip(hard_plants.ALL, heads, strict=True):
            outcome = lab.run("explain", head, f"OrdersBenchmark.{plant.benchmark}", *plant.flags)
            found = outcome.case["explanation"]
            is_right = any(suspect["method"].endswith(f".{plant.method}") for suspect in outcome.case["suspects"][:1])
            right += is_right
            seconds.append(found["seconds"])
            verdict = "right" if is_right else f"WRONG, it is {plant.method}"
            times = f"{found['seconds']:3.0f} s of {outcome.seconds:3.0f}"
            change = f"{found['change']['estimate']:+7.0%}"
            yield f"{plant.name:22}{change} {times}  {_first(found)}  {verdict} {plant.kind or ''}"
        named = [
            len(lab.run("explain", "main", f"OrdersBenchmark.{name}").case["suspects"]) for name in ("price", "parse")
        ]
    yield (
        f"First suspect right in {right} of {len(heads)}. Methods named on identical code: {sum(named)}. "
        f"Median {median(seconds):.0f} s after the control, longest {max(seconds):.0f} s"
    )


def _first(found: dict[str, Any]) -> str:
    for suspect in found.get("suspects", [])[:1]:
        facts = [suspect["cause"], f"{suspect['share']:.0%}", *(each["kind"] for each in suspect.get("jit", []))]
        return f"{'.'.join(suspect['method'].split('.')[-2:])} ({', '.join(facts)})"
    return "nobody"
