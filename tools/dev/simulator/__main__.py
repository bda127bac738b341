"""Run `compare` on a simulated suite, or on the turns of a real run, and print what it settled and at what cost."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.commands.compare import Options
from benchwhy.config import quantities
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import CLEARED
from benchwhy.store import run_store
from dev.simulator import comparison, replay, suites
from dev.simulator.comparison import Outcome
from dev.simulator.computer import SimulatedComputer
from dev.simulator.workloads import SimulatedBenchmark


def main(words: Sequence[str] | None = None) -> None:
    """Run one comparison."""
    parser = _parser()
    arguments = parser.parse_args(words)
    start = time.monotonic()
    try:
        budget = quantities.seconds(arguments.budget, "--budget") if arguments.budget else None
        benchmarks, computer = _replayed(arguments) if arguments.replay else _drawn(arguments)
        outcome = comparison.compare(
            benchmarks, computer, Options(budget), seed=arguments.seed, output=arguments.output
        )
    except UserError as error:
        parser.error(str(error))
    print(*_summary(outcome), sep="\n")
    if not arguments.replay:
        print(*_against_truth(outcome, benchmarks), sep="\n")
    print(f"The simulation itself took {time.monotonic() - start:.1f} s.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("nox -s simulate --", description=__doc__)
    parser.add_argument("--cases", type=int, default=500, help="the size of the suite (default: %(default)s)")
    parser.add_argument("--slower", type=int, default=3, help="how many of its cases are slower (default: %(default)s)")
    parser.add_argument("--slowdown", default="20%", help="how much slower those are (default: %(default)s)")
    parser.add_argument("--cpus", type=int, help="the machine's CPUs (default: 2, or those of the replayed run)")
    parser.add_argument("--noise", default="10%", help="how much a CPU's speed wanders (default: %(default)s)")
    parser.add_argument("--budget", help="as for compare")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", type=Path, metavar="RUN", help="a comparison's folder, in place of a drawn suite")
    parser.add_argument("--output", type=Path, help="a folder for the run and its reports")
    return parser


def _drawn(arguments: argparse.Namespace) -> tuple[list[SimulatedBenchmark], SimulatedComputer]:
    if not 0 <= arguments.slower <= arguments.cases:
        raise UserError("--slower must be between 0 and --cases.")
    slowdown = quantities.fraction(arguments.slowdown, "--slowdown")
    noise = quantities.fraction(arguments.noise, "--noise")
    benchmarks = suites.draw(arguments.cases, arguments.slower, slowdown, arguments.seed)
    return benchmarks, SimulatedComputer(arguments.cpus or 2, noise=noise, seed=arguments.seed)


def _replayed(arguments: argparse.Namespace) -> tuple[list[SimulatedBenchmark], SimulatedComputer]:
    run = run_store.load(arguments.replay)
    benchmarks = replay.of(run)
    if not (benchmarks and run.machine):
        raise UserError("{folder} has no pairs of JMH's forks.", folder=arguments.replay)
    cpus = arguments.cpus or max(1, round(run.machine.cpus))
    return benchmarks, SimulatedComputer(cpus, run.machine.memory_bytes, noise=0)


def _summary(outcome: Outcome) -> Iterator[str]:
    cases = outcome.report.cases
    seconds = outcome.run.seconds
    settled = sum(case.verdict in {"slower", *CLEARED} for case in cases)
    each = f", {seconds / settled:.0f} s for each" if settled else ""
    yield f"Settled {settled} of {len(cases)} cases in {seconds:,.0f} simulated seconds{each}."
    yield f"Status: {outcome.report.status:d}"
    yield f"Verdicts: {_counted([str(case.verdict) for case in cases])}"
    yield f"Plans: {_counted([f'{case.plan.schedule} ({case.plan.reason})' for case in cases if case.plan])}"


def _against_truth(outcome: Outcome, benchmarks: Sequence[SimulatedBenchmark]) -> Iterator[str]:
    slowed: list[str] = []
    alike: list[str] = []
    for benchmark, case in zip(benchmarks, outcome.report.cases, strict=True):
        base, head = benchmark.sides
        (alike if base == head else slowed).append(str(case.verdict))
    yield f"The cases that are really slower: {_counted(slowed)}"
    yield f"False alarms: {alike.count('slower') + alike.count('faster')}"


def _counted(names: Sequence[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common()) or "none"


if __name__ == "__main__":
    main()
