"""The one comment on a GitLab merge request, written through GitLab's API."""

import os

import httpx
import msgspec

from benchwhy.ci.gitlab_api import TIMEOUT_SECONDS, TOKEN, items
from benchwhy.model.errors import UserError


class _User(msgspec.Struct):
    id: int


class _Note(msgspec.Struct):
    id: int
    body: str
    author: _User


def put(number: int, marker: str, text: str) -> bool:
    """Write the comment that begins with a marker, and tell whether it was there before."""
    names = (TOKEN, "CI_API_V4_URL", "CI_MERGE_REQUEST_PROJECT_ID")
    if missing := [name for name in names if not os.environ.get(name)]:
        raise UserError("A comment on GitLab needs the variable {name}.", name=missing[0])
    token, api, project = (os.environ[name] for name in names)
    path, body = f"projects/{project}/merge_requests/{number}/notes", {"body": f"{marker}\n{text}"}
    try:
        with httpx.Client(base_url=api, headers={"PRIVATE-TOKEN": token}, timeout=TIMEOUT_SECONDS) as client:
            user = msgspec.json.decode(client.get("user").raise_for_status().content, type=_User)
            own = (note for note in items(client, path, _Note) if note.author == user and note.body.startswith(marker))
            note = next(own, None)
            (client.put(f"{path}/{note.id}", json=body) if note else client.post(path, json=body)).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL, msgspec.DecodeError) as error:
        raise UserError(
            "GitLab took no comment. {name} needs the scope `api`.\n{error}", name=TOKEN, error=error
        ) from error
    return note is not None
