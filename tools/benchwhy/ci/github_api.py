"""Reading from GitHub's API, through gh."""

import os
from typing import TypeVar

import msgspec
from msgspec import Struct

from benchwhy.model.errors import UserError
from benchwhy.system import processes

_REPOSITORY = "repos/{owner}/{repo}"
_Shape = TypeVar("_Shape")


class Label(Struct):
    """A label of a pull request."""

    name: str


class _Repository(Struct):
    id: int


class _Branch(Struct):
    ref: str
    sha: str
    repo: _Repository | None  # None if the fork was deleted.


class PullRequest(Struct):
    """A pull request, as the API and a workflow's event have it."""

    number: int
    labels: list[Label]
    head: _Branch


def pull_request(number: int) -> PullRequest:
    """Return one pull request."""
    return read(f"pulls/{number}", ".", PullRequest)[0]


def pull_requests_of(head: str) -> list[PullRequest]:
    """Return the open pull requests that have a commit as their head."""
    return [each for each in read("pulls?per_page=100", ".[]", PullRequest) if each.head.sha == head]


def read(path: str, query: str, shape: type[_Shape]) -> list[_Shape]:
    """Return what a jq query picks from every page of an answer."""
    lines = content(path, "--paginate", "--jq", f"{query} | tojson")
    try:
        return msgspec.json.Decoder(shape).decode_lines(lines)
    except msgspec.DecodeError as error:
        raise UserError("GitHub's answer cannot be read: {error}", error=error) from error


def content(path: str, *arguments: str) -> bytes:
    """Return the answer for a path within the repository."""
    result = processes.capture([processes.require("gh"), "api", f"{_REPOSITORY}/{path}", *arguments])
    if result.status != 0:
        raise UserError(
            "gh cannot read it. GH_TOKEN needs `actions: read` and `pull-requests: read`.\n{output}",
            output=result.err[:1000],
        )
    return os.fsencode(result.out)
