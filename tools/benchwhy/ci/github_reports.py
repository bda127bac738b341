"""The reports of a GitHub pull request, which its runs have kept as artifacts."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from benchwhy.ci import github_api, report_archives
from benchwhy.ci.github_api import PullRequest


class _WorkflowRun(Struct, frozen=True):
    id: int | None = None
    head_sha: str | None = None
    head_branch: str | None = None
    head_repository_id: int | None = None


class Artifact(Struct):
    """One stored report."""

    id: int
    created_at: datetime
    expired: bool
    workflow_run: _WorkflowRun = _WorkflowRun()


def artifact_name(number: int) -> str:
    """Return the name under which a pull request's reports are kept."""
    return f"benchwhy-report-{number}"


def folder_name(number: int) -> str:
    """Return where a report's archive has its run."""
    return f"pull-{number}"


def last_before(pull: PullRequest, time: datetime) -> Artifact | None:
    """Return a pull request's last report from before a time, unless it has expired."""
    return _newest([each for each in _all_of(pull) if each.created_at < time])


def last_of_head(pull: PullRequest) -> Artifact | None:
    """Return the last report on a pull request's head, unless it has expired."""
    return _newest([each for each in _all_of(pull) if each.workflow_run.head_sha == pull.head.sha])


def download(artifact: Artifact, number: int, folder: Path) -> Path:
    """Unpack a report in a folder, and return its run's folder."""
    report_archives.unpack(github_api.content(f"actions/artifacts/{artifact.id}/zip"), folder)
    return folder / folder_name(number)


def _all_of(pull: PullRequest) -> list[Artifact]:
    if pull.head.repo is None:
        return []
    path = f"actions/artifacts?name={artifact_name(pull.number)}&per_page=100"
    named = github_api.read(path, ".artifacts[] | select(.workflow_run)", Artifact)
    # The workflow of any pull request can choose an artifact's name, but not its branch.
    branch = (pull.head.ref, pull.head.repo.id)
    return [each for each in named if (each.workflow_run.head_branch, each.workflow_run.head_repository_id) == branch]


def _newest(artifacts: list[Artifact]) -> Artifact | None:
    """Return the newest by its time, since a later artifact can have a lower id."""
    newest = max(artifacts, key=lambda artifact: artifact.created_at, default=None)
    return None if newest is None or newest.expired else newest
