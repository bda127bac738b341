"""What benchwhy itself costs: its start-up, and the controller's CPU during turns.

The start-up is the median time of 15 runs of `benchwhy --help`. For the CPU, this process drives one pair of forks of
the hashing workload in lockstep for each round, and divides its own CPU time during the turns by their wall time.
"""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from benchwhy.config import refs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.jvm_fork import JvmFork
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.sampling import fork_pair, stored_plans
from benchwhy.jmh.sampling.plans import PairPlan
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.jmh.suite import preparation
from benchwhy.model.case import Case, CaseSpec
from benchwhy.model.metrics import Gate
from benchwhy.tasks import requests
from benchwhy.tasks.flags import Flags
from dev import catalog_cases
from dev.benchmark.lab import Lab
from dev.scratch import BENCHWHY

_STARTS = 15


def measure(lab: Lab, rounds: int) -> Iterator[str]:
    """Time `--help`, and this process while it gives out turns."""
    yield f"benchwhy --help: {median(_help_seconds() for _ in range(_STARTS)):.2f} s"
    subject = _subject(lab)
    plan = _plan(subject)
    shares = []

    @contextmanager
    def observer(_fork: JvmFork) -> Iterator[None]:
        cpu, wall = time.process_time(), time.monotonic()
        yield
        shares.append((time.process_time() - cpu) / (time.monotonic() - wall))

    for number in range(rounds):
        fork_pair.measure(subject, plan, number, observer)
    yield f"Controller during turns of {plan.turn_seconds * 1000:g} ms: {median(shares):.1%} of a CPU"


def _plan(subject: JmhCase) -> PairPlan:
    """Return the plan that the sampler chooses for its first pair."""
    head = subject.launches[-1]
    case = Case(CaseSpec(head.benchmark.name, {}, head.mode, [0, 1]))
    ForkSampler(case, subject, MeasurementOptions("lockstep", measure_seconds=2), Gate()).add_pair()
    assert case.evidence.plan, case.evidence.failure
    return stored_plans.loaded(case.evidence.plan)


def _help_seconds() -> float:
    start = time.monotonic()
    subprocess.run([*BENCHWHY, "--help"], check=True, capture_output=True)
    return time.monotonic() - start


def _subject(lab: Lab) -> JmhCase:
    asked = requests.request(Flags(project=str(lab.project), benchmark=["PartitionBenchmark.route"])).benchmarks
    harness = preparation.prepare(asked, [refs.Ref("main")])[0].builds[0][0]
    [choice] = catalog_cases.select([harness.catalog], asked.selection)
    launches = [Launch(harness, each, choice.mode, choice.params, asked.options) for each in choice.declared if each]
    return JmhCase(launches * 2, [lab.folder / "overhead.log"] * 2)
