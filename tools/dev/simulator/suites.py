"""Suites of simulated benchmarks, drawn from the kinds that real projects have."""

import math
from dataclasses import replace
from random import Random

from msgspec import structs

from benchwhy.jmh.driver.catalog import Benchmark
from dev.simulator.workloads import SimulatedBenchmark, Workload

_PLAIN = Workload()
_STEADY = Workload(varying=())
_LIBRARY = Workload(nanos=50_000, fork_noise=0.02, jit_seconds=4, setup_seconds=0.5, allocated_bytes=4000)
# The share of each kind is a guess. The figures in a kind are typical of those that real cases show.
_KINDS: dict[str, tuple[int, Workload]] = {
    "steady": (4, _STEADY),
    "randomInput": (2, replace(_STEADY, input_noise=0.05)),
    "cursor": (2, Workload(varying=("simulated.Bench",))),
    "stateful": (2, _PLAIN),
    "library": (2, _LIBRARY),
    "steadyLibrary": (2, replace(_LIBRARY, varying=())),
    "twoSpeeds": (1, Workload(speeds=(1, 1, 1, 1.8))),
    "stalls": (1, Workload(stall_period=0.8, stall_seconds=0.05, allocated_bytes=400)),
    "waits": (1, Workload(nanos=2e6, cpu_demand=0.05, cold_factor=1)),
    "grows": (1, Workload(growth=0.3)),
    "fixture": (2, _PLAIN),
}
_DECLARED = Benchmark("", "avgt", warmup_count=3, warmup_seconds=1, measure_count=5, measure_seconds=1)
_CASES_A_METHOD = 4
_CHANGED_METHODS = 5


def draw(cases: int, slower: int, slowdown: float, seed: int) -> list[SimulatedBenchmark]:
    """Return a suite in which so many cases are `slower` by a fraction, and the sides of all others are alike."""
    random = Random(seed)
    slowed = set(random.sample(range(cases), slower))
    weights = [weight for weight, _ in _KINDS.values()]
    kinds = random.choices(list(_KINDS), weights, k=math.ceil(cases / _CASES_A_METHOD))
    suite = []
    for place in range(cases):
        method, size = divmod(place, _CASES_A_METHOD)
        kind = kinds[method]
        _, base = _KINDS[kind]
        head = replace(base, nanos=base.nanos * (1 + slowdown)) if place in slowed else base
        declaration = structs.replace(
            _DECLARED, name=f"simulated.Bench{method}.{kind}", iteration_fixture=kind == "fixture"
        )
        changes = [f"Work.method{method % _CHANGED_METHODS}"]
        suite.append(SimulatedBenchmark([base, head], declaration, {"size": str(size)}, changes=changes))
    return suite
