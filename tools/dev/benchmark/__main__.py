"""Runs the parts of the benchmark, and prints their figures."""

import argparse
import time
from pathlib import Path

from benchwhy.system import jdk, machine
from dev.benchmark import deadlocks, explaining, large_files, over_time, overhead, planted, reactor, same_code, suite
from dev.benchmark.lab import Lab
from dev.scratch import ROOT

PARTS = {
    "overhead": overhead.measure,
    "same-code": same_code.measure,
    "five-per-cent": planted.five_per_cent,
    "blind-spots": planted.blind_spots,
    "large-slowdowns": planted.large,
    "explanations": planted.explanations,
    "hard-explanations": explaining.idle,
    "hard-explanations-loaded": explaining.loaded,
    "instability": explaining.instability,
    "large-files": large_files.measure,
    "lock-tracking": deadlocks.tracking,
    "watchdog": deadlocks.watchdog,
    "bisect": over_time.bisection,
    "history": over_time.history,
    "suite": suite.measure,
    "tenfold-suite": suite.tenfold,
    "reactor": reactor.measure,
}


def main() -> None:
    """Run the parts that the command line names, or all."""
    parser = argparse.ArgumentParser("nox -s benchmark --", description="Run this with nothing else on the machine.")
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; default: all")
    parser.add_argument("--rounds", type=int, default=4, choices=range(1, 101), metavar="N", help="default: 4")
    parser.add_argument("--output", type=Path, default=ROOT / ".benchwhy" / time.strftime("benchmark-%Y%m%d-%H%M%S"))
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists")
    found = machine.describe()
    print(f"{found.processor}, {found.cpus:g} CPUs, JDK {jdk.find().version}. Runs are kept in {arguments.output}")
    lab = Lab(arguments.output.resolve())
    for part in arguments.part or PARTS:
        print(f"\n{part}", flush=True)
        for line in PARTS[part](lab, arguments.rounds):
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
