"""A GitLab merge request's label and its earlier reports, read through GitLab's API."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import httpx
import msgspec
from msgspec import Struct

from benchwhy.ci import report_archives
from benchwhy.ci.gitlab_api import REPORT_FOLDER, TIMEOUT_SECONDS, TOKEN, items
from benchwhy.model.errors import UserError

# The jobs of benchwhy.yml that start the child pipeline, and that give the verdict in it.
_TRIGGER_JOB = "benchwhy"
_VERDICT_JOB = "benchwhy-verdict"


class _Label(Struct):
    name: str


class _Event(Struct):
    id: int
    action: str
    created_at: datetime
    label: _Label | None = None  # None if the label was deleted.


class _Pipeline(Struct):
    id: int
    project_id: int
    created_at: datetime


class _Child(Struct):
    id: int


class _Bridge(Struct):
    name: str
    downstream_pipeline: _Child | None = None


class _Job(Struct):
    id: int
    name: str
    status: str
    finished_at: datetime | None = None


def labelled_at(number: int, label: str) -> datetime | None:
    """Return when a merge request was last given a label, if it has that label now."""
    # Only a merge request that has the label needs the token.
    if not os.environ.get(TOKEN) and label not in os.environ.get("CI_MERGE_REQUEST_LABELS", "").split(","):
        return None
    with _client() as client:
        events = items(client, f"{_merge_request(number)}/resource_label_events", _Event)
        own = [event for event in events if event.label == _Label(label)]
    last = max(own, key=lambda event: (event.created_at, event.id), default=None)
    return last.created_at if last and last.action == "add" else None


def download_report(number: int, before: datetime, folder: Path) -> Path | None:
    """Unpack a merge request's last report from before a time, if there is one, and return its run's folder."""
    with _client() as client:
        pipelines = items(client, f"{_merge_request(number)}/pipelines", _Pipeline)
        earlier = [pipeline for pipeline in pipelines if pipeline.created_at < before]
        for pipeline in sorted(earlier, key=lambda pipeline: pipeline.created_at, reverse=True):
            if job := _last_verdict(client, pipeline, before):
                response = client.get(f"projects/{pipeline.project_id}/jobs/{job}/artifacts")
                if response.status_code == httpx.codes.NOT_FOUND:
                    return None
                report_archives.unpack(response.raise_for_status().content, folder)
                return folder / REPORT_FOLDER
    return None


def _last_verdict(client: httpx.Client, pipeline: _Pipeline, before: datetime) -> int | None:
    """Return the last job of a pipeline that gave a verdict before a time."""
    pipelines = f"projects/{pipeline.project_id}/pipelines"
    finished: dict[int, datetime] = {}
    for bridge in items(client, f"{pipelines}/{pipeline.id}/bridges", _Bridge):
        if bridge.name != _TRIGGER_JOB or bridge.downstream_pipeline is None:
            continue
        for job in items(client, f"{pipelines}/{bridge.downstream_pipeline.id}/jobs", _Job, include_retried="true"):
            gave_verdict = job.name == _VERDICT_JOB and job.status in {"success", "failed"}
            if gave_verdict and job.finished_at and job.finished_at < before:
                finished[job.id] = job.finished_at
    return max(finished, key=finished.__getitem__, default=None)


def _merge_request(number: int) -> str:
    return f"projects/{_variable('CI_MERGE_REQUEST_PROJECT_ID')}/merge_requests/{number}"


def _variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise UserError("On GitLab, that needs the variable {name}.", name=name)


@contextmanager
def _client() -> Iterator[httpx.Client]:
    # An archive may be on another host. Unlike GitLab's own header, this one does not follow a redirect there.
    headers = {"Authorization": f"Bearer {_variable(TOKEN)}"}
    address = _variable("CI_API_V4_URL")
    try:
        with httpx.Client(base_url=address, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:
            yield client
    except (httpx.HTTPError, httpx.InvalidURL, msgspec.DecodeError) as error:
        raise UserError(
            "GitLab did not answer. {name} needs the scope `api`.\n{error}", name=TOKEN, error=error
        ) from error
