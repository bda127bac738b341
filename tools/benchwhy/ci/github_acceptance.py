"""A GitHub pull request's label, and the report from before it was given."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from benchwhy.ci import github_api, github_reports
from benchwhy.ci.github_api import Label
from benchwhy.model.errors import UserError


class _Event(Struct):
    event: str
    created_at: datetime
    label: Label | None = None


def labelled_at(number: int, label: str) -> datetime | None:
    """Return when a pull request was last given a label, if it has that label now."""
    if Label(label) not in github_api.pull_request(number).labels:
        return None
    events = github_api.read(f"issues/{number}/events?per_page=100", ".[]", _Event)
    times = [event.created_at for event in events if event.event == "labeled" and event.label == Label(label)]
    if not times:
        raise UserError("GitHub does not tell when it was given.")
    return max(times)


def download_report(number: int, before: datetime, folder: Path) -> Path | None:
    """Unpack a pull request's last report from before a time, if there is one, and return its run's folder."""
    last = github_reports.last_before(github_api.pull_request(number), before)
    return None if last is None else github_reports.download(last, number, folder)
