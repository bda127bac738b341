"""Runs the parts of the benchmark, and prints their figures.

Each part's module has its protocol. A short form has the same protocol on fewer cases. It shows whether a claim still
holds, and the figures in the manual come from the full forms.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchwhy.system import jdk, machine
from dev import parts
from dev.benchmark import deadlocks, explaining, large_files, over_time, overhead, planted, reactor, same_code, suite
from dev.benchmark.lab import Lab
from dev.parts import Form, Part
from dev.scratch import ROOT

_Measure = Callable[[Lab, int], Iterator[str]]
_FULL_ROUNDS = 4
# These are quick enough to be in the default set in full.
_OVERHEAD = Form[_Measure](overhead.measure, 1, "benchwhy's start-up, and its own CPU during turns")
_WATCHDOG = Form[_Measure](deadlocks.watchdog, 1, "how soon a deadlock is reported")
_HISTORY = Form[_Measure](over_time.history, 1, "change points in seeded series, and the time to draw a history")
PARTS: list[Part[_Measure]] = [
    Part("overhead", _OVERHEAD, _OVERHEAD),
    Part(
        "same-code",
        Form(same_code.idle, 15, "time to equal precision and false alarms: 9 workloads"),
        Form(same_code.short, 5, "time to equal precision and false alarms: 3 workloads"),
    ),
    Part("same-code-loaded", Form(same_code.loaded, 25, "the same under load")),
    Part(
        "five-per-cent",
        Form(planted.five_per_cent, 9, "whether a slowdown of 5% is found, in 5 workloads"),
        Form(planted.five_per_cent_short, 2, "whether a slowdown of 5% is found, in 2 workloads"),
    ),
    Part("blind-spots", Form(planted.blind_spots, 5, "verdicts on 4 slowdowns that a careless comparison misses")),
    Part("large-slowdowns", Form(planted.large, 5, "the time to a verdict on 5 slowdowns of 50% or more")),
    Part("explanations", Form(planted.explanations, 20, "the first suspect of 12 simple regressions")),
    Part(
        "hard-explanations",
        Form(explaining.idle, 30, "the first suspect of 20 regressions that are hard to place"),
        Form(explaining.short, 4, "the first suspect of 2 regressions that are hard to place, and of identical code"),
    ),
    Part("hard-explanations-loaded", Form(explaining.loaded, 35, "the same under load")),
    Part("instability", Form(explaining.instability, 15, "the cause of an unstable score, in 6 workloads")),
    Part("large-files", Form(large_files.measure, 4, "the time and memory of `diff`, on files of up to 1 GB")),
    Part("lock-tracking", Form(deadlocks.tracking, 5, "the cost of the lock-order agent, and of go-deadlock")),
    Part("watchdog", _WATCHDOG, _WATCHDOG),
    Part(
        "bisect",
        Form(over_time.bisection, 7, "whether a commit that costs 6% is found among 12, in 2 workloads"),
        Form(over_time.bisection_short, 3, "whether a commit that costs 6% is found among 12"),
    ),
    Part("history", _HISTORY, _HISTORY),
    Part(
        "suite",
        Form(suite.measure, 14, "a change that reaches 10 of 1,000 cases, and a comment"),
        Form(suite.short, 3, "a change that reaches 2 of 200 cases, and a comment"),
    ),
    Part("tenfold-suite", Form(suite.tenfold, 37, "the time and memory to plan 1,000 and 10,000 cases")),
    Part("reactor", Form(reactor.measure, 8, "what the second side's build saves, in a reactor of 38 modules")),
]


def main() -> None:
    """Run the parts that the command line names, or the default set."""
    parser = parts.parser("benchmark", PARTS)
    rounds_help = f"how often a part repeats its runs; default: {_FULL_ROUNDS}, and 1 in the default set"
    parser.add_argument("--rounds", type=int, choices=range(1, 101), metavar="N", help=rounds_help)
    default = ROOT / ".benchwhy" / time.strftime("benchmark-%Y%m%d-%H%M%S")
    parser.add_argument("--output", type=Path, default=default, metavar="DIR", help="a new folder for the runs")
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists")
    chosen = parts.chosen(PARTS, arguments)
    rounds = arguments.rounds or (1 if parts.is_short(arguments) else _FULL_ROUNDS)
    found = machine.describe()
    print(f"{found.processor}, {found.cpus:g} CPUs, JDK {jdk.find().version}. Runs are kept in {arguments.output}")
    lab = Lab(arguments.output.resolve())
    for name, measure in chosen.items():
        parts.show(name, measure(lab, rounds))


if __name__ == "__main__":
    main()
