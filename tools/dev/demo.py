"""`make demo`: plants a regression in a copy of the sample, and has benchwhy find and explain it."""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchwhy.model.errors import Status
from dev.scratch import BENCHWHY, ROOT, SAMPLE, Scratch, report_in

# The regression that the demo and the tutorial plant, and the benchmark that it slows down.
EDITS = {
    "LineParser.java": {
        "field.substring(0, equals),": "field.substring(0, equals).trim().toLowerCase().replace('-', '_'),",
    }
}
SLOWER = "ParseBenchmark.line"
_MESSAGE = "Accept field names in any case"
_UNTOUCHED = "PartitionBenchmark.route"


def main() -> None:
    """Run the demo. It succeeds only if the regression is found."""
    output = ROOT / ".benchwhy" / f"demo-{time.strftime('%Y%m%d-%H%M%S')}"
    with tempfile.TemporaryDirectory(prefix="benchwhy-demo-") as folder:
        scratch = Scratch.copy_of(SAMPLE, Path(folder))
        scratch.branch("change", EDITS, _MESSAGE)
        print(scratch.git("show", "--format=The change under test: %s", "change"), flush=True)
        both = ("--base", "main", "--head", "change", "--benchmark", SLOWER)
        _run(scratch, output / "compare", Status.SLOWER, "compare", *both, "--benchmark", _UNTOUCHED)
        _run(scratch, output / "profile", Status.FINE, "profile", "--ref", "change", "--benchmark", SLOWER)
        _run(scratch, output / "explain", Status.FINE, "explain", *both)
    slower = [case for case in report_in(output / "compare")["cases"] if case["verdict"] == "slower"]
    if not any(case["benchmark"].endswith(SLOWER) for case in slower):
        sys.exit(f"The demo failed: {SLOWER} was not found slower.")
    print(f"Verdict: {SLOWER} is {slower[0]['change']['estimate']:.1%} slower. {output / 'compare/report.html'}")
    print(f"Where its time goes: {output / 'profile/cpu/flame-forward.html'}")
    why = (output / "explain/report.md").read_text(encoding="utf-8").partition("\n")[0]
    print(f"Why: {why.lstrip('# ').replace('`', '')} {output / 'explain/report.html'}")


def _run(scratch: Scratch, output: Path, expected: Status, *arguments: str) -> None:
    print(f"\n$ benchwhy {shlex.join(arguments)}", flush=True)
    status = subprocess.call([*BENCHWHY, *arguments, "--output", output], cwd=scratch.folder)
    if status != expected:
        sys.exit(f"The demo failed: `benchwhy {arguments[0]}` exited with {status}, not {expected}.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(Status.INTERRUPTED)
