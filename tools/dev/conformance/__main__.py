"""Runs the parts of the conformance trial, and prints a line for each case."""

import argparse
import time
from pathlib import Path

from dev.conformance import planted, samples
from dev.scratch import ROOT

PARTS = {"changes": planted.changes, "same-code": planted.same_code, "samples": samples.scores}


def main() -> None:
    """Run the parts that the command line names, or all."""
    parser = argparse.ArgumentParser("nox -s conformance --", description="Run this with nothing else on the machine.")
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; default: all")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases to run; default: all")
    default = ROOT / ".benchwhy" / time.strftime("conformance-%Y%m%d-%H%M%S")
    parser.add_argument("--output", type=Path, default=default, help="what this folder has is not measured again")
    arguments = parser.parse_args()
    print(f"Runs are kept in {arguments.output}")
    for part in arguments.part or PARTS:
        print(f"\n{part}", flush=True)
        for line in PARTS[part](arguments.output.resolve(), arguments.only):
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
