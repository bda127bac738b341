"""The interface between the jobs of `benchwhy ci` and a CI system."""

import math
import os
from abc import ABC, abstractmethod
from pathlib import Path

from msgspec import Struct

from benchwhy.builds import source
from benchwhy.git.repositories import Repository
from benchwhy.model.errors import UserError

# The files and folders that the job `plan` leaves for the others. It leaves either the last, or the first two.
COMMITS, PLAN, EARLIER_REPORT = "commits.json", "plan", "earlier"


class Commits(Struct):
    """The commits of a comparison. `target` is the one whose settings judge."""

    base: str
    head: str
    target: str | None = None


class Choices(Struct):
    """What a job measures, beyond the flags in the workflow: a suite, a benchmark, and the JDKs."""

    suite: str = ""
    benchmark: str = ""
    java: list[str] = []


class Host(ABC):
    """The CI system, as one job sees it."""

    project: str  # The folder that has benchwhy.toml.
    traces: Path
    results: Path  # The folder for reports.
    parts: Path  # The folder for what this job leaves for later jobs.
    pull_request: int | None
    choices: Choices
    most_plan_bytes: float = math.inf

    @abstractmethod
    def commits(self) -> Commits:
        """Return the commits to plan for."""

    @abstractmethod
    def shard(self) -> tuple[int, int]:
        """Return this job's number among its like, and their count."""

    @abstractmethod
    def received(self) -> list[Path]:
        """Return the folders with what earlier jobs left, one for each attempt of the run, the oldest first."""

    @abstractmethod
    def start_workers(self, count: int) -> None:
        """Have so many measuring jobs follow. There may be none."""

    @abstractmethod
    def report_folder(self) -> Path:
        """Return the folder for the verdict's report, in which a label and the comment will look for it."""

    @abstractmethod
    def summarise(self, folder: Path) -> None:
        """Show the reports under a folder on the job's page, if it has one."""

    @abstractmethod
    def comment(self) -> None:
        """Put the verdict's report into the pull request's one comment."""

    @abstractmethod
    def allow_pushing(self) -> dict[str, str]:
        """Return the variables with which git may push to the origin."""


def checkout() -> Repository:
    """Return the repository that the job has checked out."""
    return source.repository_of(Path.cwd())


def variable(name: str) -> str:
    """Return a variable that the CI system or the workflow must have set."""
    if value := os.environ.get(name):
        return value
    raise UserError("This job needs the variable {name}. `benchwhy init` writes workflows that have it.", name=name)
