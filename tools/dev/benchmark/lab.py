"""The sample project with more workloads, and benchwhy run on it as a user would.

A planted change is a commit on a branch of its own. It is built beforehand, so a time is that of the whole command
without its builds. benchwhy has its default settings, unless a part names others.
"""

import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, starmap
from pathlib import Path
from typing import Any

from benchwhy.model.errors import Status
from dev.scratch import BENCHWHY, SAMPLE, Edits, Scratch, report_in

# The statuses of a command that ran to its end with no failure.
COMPLETED = {Status.FINE, Status.SLOWER, Status.IN_DOUBT}
_PLACES = {"Benchmark": "jmh/src/main/java/dev/benchwhy/sample/bench", "": "core/src/main/java/dev/benchwhy/sample"}
_LIBRARIES = (
    ("org.apache.commons", "commons-lang3", "3.14.0"),
    ("com.fasterxml.jackson.core", "jackson-databind", "2.21.9"),
    ("com.google.guava", "guava", "33.7.2-jre"),
)
_DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"


@dataclass(frozen=True)
class Outcome:
    """The one case of a run, the exit status, and the seconds that the whole command took."""

    case: dict[str, Any]
    status: int
    seconds: float
    folder: Path


class Lab:
    """Every run is kept under `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._scratch = Scratch.copy_of(SAMPLE, folder / "project")
        for source in Path(__file__).with_name("java").glob("*.java"):
            place = next(place for ending, place in _PLACES.items() if source.stem.endswith(ending))
            shutil.copy(source, self.project / place)
        libraries = "".join(starmap(_DEPENDENCY.format, _LIBRARIES))
        self._scratch.edit({"jmh/pom.xml": {"<dependencies>": f"<dependencies>{libraries}"}})
        self._scratch.commit("Add workloads")
        self._numbers = count(1)
        self.jar = self.build("main")

    @property
    def project(self) -> Path:
        """The repository's folder."""
        return self._scratch.folder

    def plant(self, name: str, edits: Edits) -> str:
        """Commit a change and build it, so that no timing includes a build."""
        if not self._scratch.git("branch", "--list", name):
            self.build(self._scratch.branch(name, edits))
        return name

    def run(self, task: str, head: str, benchmark: str, *flags: str) -> Outcome:
        """Run `compare` or `explain` on one case, with main as the base."""
        return self.run_on(task, benchmark, "--base", "main", "--head", head, *flags)

    def run_on(self, task: str, benchmark: str, *flags: str | Path) -> Outcome:
        """Run a task on one case, with flags that name its sides."""
        output, start = self.folder / f"{next(self._numbers):03}-{task}-{benchmark}", time.monotonic()
        self._benchwhy(task, "--benchmark", benchmark, "--output", output, *flags)
        report = report_in(output)
        [case] = report["cases"]
        return Outcome(case, report.get("status", 0), time.monotonic() - start, output)

    def compare_all(self, head: str, benchmarks: Sequence[str], *flags: str) -> tuple[list[dict[str, Any]], float]:
        """Compare several benchmarks in one run, with main as the base. Return its cases, and the command's time."""
        output, start = self.folder / f"{next(self._numbers):03}-compare-all", time.monotonic()
        selection = [word for benchmark in benchmarks for word in ("--benchmark", benchmark)]
        self._benchwhy("compare", "--base", "main", "--head", head, "--all", *selection, "--output", output, *flags)
        return report_in(output)["cases"], time.monotonic() - start

    def build(self, ref: str) -> Path:
        """Return a ref's jar."""
        return Path(self._benchwhy("build", "--ref", ref).strip())

    def _benchwhy(self, *arguments: str | Path) -> str:
        done = subprocess.run([*BENCHWHY, *arguments], cwd=self.project, capture_output=True, text=True, check=False)
        if done.returncode not in COMPLETED:
            raise RuntimeError(f"benchwhy {arguments[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout
