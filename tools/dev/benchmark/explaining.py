"""Explanations of regressions that are hard to place, idle and under load, and of unstable scores.

hard_plants.py has twenty regressions where the method that gains most is often not to blame. Six come from the JIT,
four from a caller that does more, one from an upgraded library, and four are in other metrics than time. Eighteen also
have harmless edits of hot methods. The method of explaining was developed with these regressions, so they flatter it.

Each gets one `explain` with default settings, except that those four name their metric, and that one whose JIT never
rests has `--warmup 3`. It is right if the first suspect is the planted method. A row gives the time after the pilot and
the control, and then that of the whole command. Identical code is explained too, and no method should be named for it.

Instability is explained by `explain --ref`. Three workloads have a planted cause: a random hash multiplier, a polluted
type profile, and a lock that a timer takes. Three have none.
"""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from statistics import median
from typing import Any

from dev.benchmark import hard_plants, load
from dev.benchmark.hard_plants import Plant
from dev.benchmark.lab import Lab

_IDENTICAL = ("price", "parse")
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
    return _explain(lab, hard_plants.ALL, _IDENTICAL, is_loaded=False)


def loaded(lab: Lab, _rounds: int) -> Iterator[str]:
    """Do the same beside noisy neighbours."""
    return _explain(lab, hard_plants.ALL, _IDENTICAL, is_loaded=True)


def short(lab: Lab, _rounds: int) -> Iterator[str]:
    """Explain a regression that comes from the JIT, one that comes from a caller, and identical code once."""
    plants = [hard_plants.FROM_THE_JIT[0], hard_plants.FROM_THE_CALLER[0]]
    return _explain(lab, plants, _IDENTICAL[:1], is_loaded=False)


def instability(lab: Lab, _rounds: int) -> Iterator[str]:
    """Explain three planted causes, a steady benchmark, and two whose forks differ by themselves."""
    for benchmark, planted in _UNSTABLE.items():
        outcome = lab.run_on("explain", benchmark, "--ref", "main")
        found = outcome.case["instability"]
        contrasts = [
            f"{key} {found[key]['change']:+.0%}: {_first(found[key])}" for key in ("forks", "moments") if key in found
        ]
        yield f"{benchmark:28}{outcome.seconds:4.0f} s  {found['speeds']:7}{'; '.join(contrasts)}  (planted: {planted})"


def _explain(lab: Lab, plants: Sequence[Plant], identical: Sequence[str], *, is_loaded: bool) -> Iterator[str]:
    heads = [lab.plant(plant.name, plant.edits) for plant in plants]
    right = 0
    seconds = []
    with load.bursty() if is_loaded else nullcontext():
        for plant, head in zip(plants, heads, strict=True):
            outcome = lab.run("explain", head, f"OrdersBenchmark.{plant.benchmark}", *plant.flags)
            found = outcome.case["explanation"]
            is_right = any(suspect["method"].endswith(f".{plant.method}") for suspect in outcome.case["suspects"][:1])
            right += is_right
            seconds.append(found["seconds"])
            verdict = "right" if is_right else f"WRONG, it is {plant.method}"
            times = f"{found['seconds']:3.0f} s of {outcome.seconds:3.0f}"
            change = f"{found['change']['estimate']:+7.0%}"
            yield f"{plant.name:22}{change} {times}  {_first(found)}  {verdict} {plant.kind or ''}"
        named = [len(lab.run("explain", "main", f"OrdersBenchmark.{name}").case["suspects"]) for name in identical]
    yield (
        f"First suspect right in {right} of {len(heads)}. Methods named on identical code: {sum(named)}. "
        f"Median {median(seconds):.0f} s after the control, longest {max(seconds):.0f} s"
    )


def _first(found: dict[str, Any]) -> str:
    for suspect in found.get("suspects", [])[:1]:
        facts = [suspect["cause"], f"{suspect['share']:.0%}", *(each["kind"] for each in suspect.get("jit", []))]
        return f"{'.'.join(suspect['method'].split('.')[-2:])} ({', '.join(facts)})"
    return "nobody"
