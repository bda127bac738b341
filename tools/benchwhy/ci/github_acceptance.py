"""A GitHub pull request's label and its earlier reports, read through gh."""

import os
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from benchwhy.model.errors import UserError
from benchwhy.system import processes

_REPOSITORY = "repos/{owner}/{repo}"
_Shape = TypeVar("_Shape")


class _Label(Struct):
    name: str


class _Repository(Struct):
    id: int


class _Branch(Struct):
    ref: str
    repo: _Repository | None  # None if the fork was deleted.


class _PullRequest(Struct):
    labels: list[_Label]
    head: _Branch


class _Event(Struct):
    event: str
    created_at: datetime
    label: _Label | None = None


class _WorkflowRun(Struct):
    head_branch: str | None = None
    head_repository_id: int | None = None


class _Artifact(Struct):
    id: int
    created_at: datetime
    expired: bool
    workflow_run: _WorkflowRun | None = None


def report_folder(number: int) -> str:
    """Return where a report's archive has its run."""
    return f"pull-{number}"


def labelled_at(number: int, label: str) -> datetime | None:
    """Return when a pull request was last given a label, if it has that label now."""
    if _Label(label) not in _pull_request(number).labels:
        return None
    events = _read(f"issues/{number}/events?per_page=100", ".[]", _Event)
    times = [event.created_at for event in events if event.event == "labeled" and event.label == _Label(label)]
    if not times:
        raise UserError("GitHub does not tell when it was given.")
    return max(times)


def download_report(number: int, before: datetime, archive: Path) -> bool:
    """Write the archive of a pull request's last report from before a time, and tell whether there is one."""
    head = _pull_request(number).head
    if head.repo is None:
        return False
    # The workflow of any pull request can choose an artifact's name, but not its branch.
    origin = _WorkflowRun(head.ref, head.repo.id)
    named = _read(f"actions/artifacts?name=benchwhy-report-{number}&per_page=100", ".artifacts[]", _Artifact)
    earlier = [artifact for artifact in named if artifact.workflow_run == origin and artifact.created_at < before]
    last = max(earlier, key=lambda artifact: artifact.created_at, default=None)
    if last is None or last.expired:
        return False
    archive.write_bytes(_api(f"actions/artifacts/{last.id}/zip"))
    return True


def _pull_request(number: int) -> _PullRequest:
    return _read(f"pulls/{number}", ".", _PullRequest)[0]


def _read(path: str, query: str, shape: type[_Shape]) -> list[_Shape]:
    """Return what a jq query picks from every page of an answer."""
    lines = _api(path, "--paginate", "--jq", f"{query} | tojson")
    try:
        return msgspec.json.Decoder(shape).decode_lines(lines)
    except msgspec.DecodeError as error:
        raise UserError("GitHub's answer cannot be read: {error}", error=error) from error


def _api(path: str, *arguments: str) -> bytes:
    result = processes.capture([processes.require("gh"), "api", f"{_REPOSITORY}/{path}", *arguments])
    if result.status != 0:
        raise UserError(
            "gh cannot read it. GH_TOKEN needs `actions: read` and `pull-requests: read`.\n{output}",
            output=result.err[:1000],
        )
    return os.fsencode(result.out)
