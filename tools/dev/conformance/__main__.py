"""Runs the parts of the conformance trial, and prints a line for each case.

Each part's module has its protocol. The exit status is 1 if a verdict contradicts plain JMH, if a planted slowdown is
cleared, or if identical code is flagged.
"""

import sys
import time
from pathlib import Path

from dev import parts
from dev.conformance import planted, samples
from dev.conformance.bench import Trial
from dev.parts import Form, Part
from dev.scratch import ROOT

PARTS = [
    Part(
        "changes",
        Form(planted.changes, 45, "verdicts beside plain JMH's, on 34 planted changes"),
        Form(planted.changes_short, 16, "verdicts beside plain JMH's, on 13 changes that cover the ways of measuring"),
    ),
    Part(
        "same-code",
        Form(planted.same_code, 40, "false alarms: 20 benchmarks against themselves when idle, and 20 under load"),
        Form(planted.same_code_short, 2, "false alarms: a benchmark against itself when idle, and one under load"),
    ),
    Part(
        "samples",
        Form(samples.scores, 95, "false alarms, and scores beside plain JMH's, in each of JMH's 37 samples"),
        Form(samples.short, 2, "false alarms, and scores beside plain JMH's, in one of JMH's samples"),
    ),
]


def main() -> None:
    """Run the parts that the command line names, or the default set."""
    parser = parts.parser("conformance", PARTS)
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases to run; default: all")
    default = ROOT / ".benchwhy" / time.strftime("conformance-%Y%m%d-%H%M%S")
    parser.add_argument(
        "--output", type=Path, default=default, metavar="DIR", help="what this folder has is not measured again"
    )
    arguments = parser.parse_args()
    chosen = parts.chosen(PARTS, arguments)
    print(f"Runs are kept in {arguments.output}")
    trial = Trial(arguments.output.resolve(), arguments.only)
    for name, measure in chosen.items():
        parts.show(name, measure(trial))
    if trial.wrong:
        sys.exit(f"\nbenchwhy was wrong about: {', '.join(trial.wrong)}")


if __name__ == "__main__":
    main()
