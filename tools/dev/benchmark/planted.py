"""Known regressions: are they found, how soon, at what size, and is the right method named.

Each is one `compare` or `explain` of one case, with default settings. A regression is found if its verdict is `slower`,
and cleared if that is `unchanged`, `not-slower` or `faster`.

- The slowdown of 5% is exact: five workloads each repeat their work 21 times in place of 20. Each is compared once for
  every two rounds.
- plants.py has the other changes: four that a careless comparison misses, five large ones, and twelve simple ones to
  explain. An explanation is right if its first suspect is the planted method. Identical code is explained twice, with
  one thread and with two, and no method should be named for it.
"""

from collections.abc import Iterable, Iterator
from statistics import fmean, median

from benchwhy.model.metrics import CLEARED
from dev.benchmark import plants
from dev.benchmark.lab import Lab, Outcome

_REPEATED = ("route", "line", "job", "levels", "batch")
_ONE_MORE_ROUND = {"RepeatedBenchmark.java": {"rounds = 20": "rounds = 21"}}


def five_per_cent(lab: Lab, rounds: int) -> Iterator[str]:
    """Compare 21 rounds of each workload with 20."""
    return _five_per_cent(lab, _REPEATED * max(1, rounds // 2))


def five_per_cent_short(lab: Lab, _rounds: int) -> Iterator[str]:
    """Do the same once, for hashing and for parsing. A budget of 3 minutes each keeps it short on a noisy machine."""
    return _five_per_cent(lab, ["route", "line"], "--budget", "3m")


def blind_spots(lab: Lab, _rounds: int) -> Iterator[str]:
    """Compare the changes that a careless lockstep would miss."""
    return _compare(lab, plants.FOR_VERDICTS)


def large(lab: Lab, _rounds: int) -> Iterator[str]:
    """Compare the slowdowns of 50% or more."""
    return _compare(lab, plants.LARGE)


def explanations(lab: Lab, _rounds: int) -> Iterator[str]:
    """Explain each planted regression, and identical code."""
    right, seconds = 0, []
    for plant in plants.FOR_EXPLANATIONS:
        outcome = lab.run("explain", lab.plant(plant.name, plant.edits), plant.benchmark)
        named = [suspect["method"] for suspect in outcome.case["suspects"]]
        is_right = bool(named) and named[0].endswith(f".{plant.method}")
        right += is_right
        seconds.append(outcome.seconds)
        yield f"{_suspects(plant.name, outcome)}  {'right' if is_right else f'WRONG, it is {plant.method}'}"
    same = [lab.run("explain", "main", benchmark) for benchmark in (plants.ALONE, plants.SHARED)]
    yield from (_suspects("identical", outcome) for outcome in same)
    seconds += [outcome.seconds for outcome in same]
    yield (
        f"First suspect right in {right} of {len(plants.FOR_EXPLANATIONS)}. "
        f"Methods named on identical code: {sum(len(outcome.case['suspects']) for outcome in same)}. "
        f"Median {median(seconds):.0f} s, longest {max(seconds):.0f} s"
    )


def _five_per_cent(lab: Lab, workloads: Iterable[str], *flags: str) -> Iterator[str]:
    head = lab.plant("five", _ONE_MORE_ROUND)
    outcomes = []
    for name in workloads:
        outcomes.append(lab.run("compare", head, f"RepeatedBenchmark.{name}", *flags))
        yield _verdict(name, outcomes[-1])
    cases = [outcome.case for outcome in outcomes]
    found = sum(case["verdict"] == "slower" for case in cases)
    cleared = sum(case["verdict"] in CLEARED for case in cases)
    estimate = fmean(case["change"]["estimate"] for case in cases if "change" in case)
    seconds = median(outcome.seconds for outcome in outcomes)
    yield (
        f"Planted 5%: found {found} of {len(outcomes)}, cleared {cleared}, "
        f"mean estimate {estimate:+.2%}, median {seconds:.0f} s"
    )


def _compare(lab: Lab, changes: Iterable[plants.Plant]) -> Iterator[str]:
    for plant in changes:
        yield _verdict(plant.name, lab.run("compare", lab.plant(plant.name, plant.edits), plant.benchmark))


def _verdict(name: str, outcome: Outcome) -> str:
    case = outcome.case
    change = "{estimate:+.1%} ({low:+.1%} to {high:+.1%})".format(**case["change"]) if "change" in case else "no figure"
    pairs = len(case.get("pairs", []))
    return f"{name:20}{case['verdict']:14}status {outcome.status}, {change}, {pairs} pairs, {outcome.seconds:.0f} s"


def _suspects(name: str, outcome: Outcome) -> str:
    named = ", ".join(
        f"{suspect['method'].rpartition('.')[2]} ({suspect['cause']}, {suspect['share']:.0%})"
        for suspect in outcome.case["suspects"]
    )
    return f"{name:20}{outcome.case['change']['estimate']:+7.1%} {outcome.seconds:4.0f} s  {named or 'nobody'}"
