"""Records the scenarios that are named, or else all of them."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from dev.benchmark.lab import Lab
from dev.recordings.scenarios import SCENARIOS
from dev.scratch import ROOT


def main() -> None:
    """Exit with the names of the scenarios whose runs failed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCENARIOS))
    names = parser.parse_args().names or list(SCENARIOS)
    if unknown := set(names) - SCENARIOS.keys():
        parser.error(f"no scenario is called {min(unknown)}")
    # The lab's builds and the runs must see the same variables, or each run would build again.
    os.environ["PYTHONPATH"] = str(ROOT / "tools")
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder))
        failed = [name for name in names if not _record(name, lab)]
    if failed:
        sys.exit(f"Not recorded: {', '.join(failed)}.")


def _record(name: str, lab: Lab) -> bool:
    scenario = SCENARIOS[name]
    arguments = [scenario.task, "--benchmark", scenario.benchmark, "--output", str(lab.folder / name)]
    command = [sys.executable, "-m", "dev.recordings.capture", name, *arguments, *scenario.arguments(lab)]
    return subprocess.call(command, cwd=lab.project) == 0


if __name__ == "__main__":
    main()
