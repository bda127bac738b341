"""The files through which GitHub's runner and the action's steps talk to each other."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from benchwhy.ci.github_api import PullRequest
from benchwhy.ci.hosts.interface import Commits, variable
from benchwhy.config import quantities
from benchwhy.store import run_store
from benchwhy.system import cache


class Inputs(Struct, rename="kebab"):
    """The action's inputs, without its source, which may hold a token."""

    job: str = ""
    task: str = ""
    output: str = "benchwhy-report"
    project: str = "."
    java: str = ""
    build_java: str = ""


class Prepared(Struct):
    """What the step with the token leaves for the step that does the job."""

    inputs: Inputs
    commits: Commits | None = None


class _WorkflowRun(Struct):
    head_sha: str


class Event(Struct):
    """The event that started the run. `inputs` are those of a run that was started by hand."""

    action: str = ""
    changes: dict[str, object] = {}
    pull_request: PullRequest | None = None
    workflow_run: _WorkflowRun | None = None
    inputs: dict[str, str | bool | None] | None = None

    def input(self, name: str) -> str:
        """Return an input as text. One that was not given is empty."""
        return str((self.inputs or {}).get(name) or "").strip()

    @property
    def number(self) -> int | None:
        """The number of the pull request that the run is for."""
        if self.pull_request:
            return self.pull_request.number
        text = self.input("pr").removeprefix("#")
        return quantities.count(text, "pr", 1, 999_999_999) if text else None


def event() -> Event:
    """Return the event that started the run."""
    return run_store.read(Path(variable("GITHUB_EVENT_PATH")), Event)


def folder(name: str) -> Path:
    """Return a place in the job's own temporary folder."""
    return Path(variable("RUNNER_TEMP"), "benchwhy", name)


def traces() -> Path:
    """Return the folder of traces that the nightly run fills for pull requests."""
    return cache.folder("shared-traces")


def attempt() -> int:
    """Return how often the run has been started."""
    return int(variable("GITHUB_RUN_ATTEMPT"))


def parts() -> Path:
    """Return the folder for what a job leaves for later jobs. Its name keeps the attempts of a run apart."""
    return folder("out") / f"attempt-{attempt()}"


def shard() -> tuple[int, int]:
    """Return the job's number among those of its matrix, and their count."""
    number, _, count = variable("BENCHWHY_SHARD").partition("/")
    return quantities.count(number, "BENCHWHY_SHARD", 1), quantities.count(count, "BENCHWHY_SHARD", 1)


def set_outputs(outputs: Mapping[str, object]) -> None:
    """Give the step its outputs, which may have several lines."""
    end = uuid.uuid4().hex
    append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))


def append(name: str, text: str) -> None:
    """Add text to the runner's file that a variable names."""
    with Path(variable(name)).open("a", encoding="utf-8") as file:
        file.write(text)
