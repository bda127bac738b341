"""What all requests to GitLab's API share: the token's variable, the timeout, and paging."""

from collections.abc import Iterator
from itertools import count
from typing import TypeVar

import httpx
import msgspec

TOKEN = "BENCHWHY_GITLAB_TOKEN"
TIMEOUT_SECONDS = 30
# Where the artifact of the verdict's job has its run.
REPORT_FOLDER = ".benchwhy/report"
_Shape = TypeVar("_Shape")


def items(client: httpx.Client, path: str, shape: type[_Shape], **params: str) -> Iterator[_Shape]:
    """Yield the items on every page of an answer."""
    for page in count(1):
        response = client.get(path, params={"per_page": 100, "page": page, **params}).raise_for_status()
        for item in msgspec.json.decode(response.content, type=list[msgspec.Raw]):
            yield msgspec.json.decode(item, type=shape)
        if not response.headers.get("X-Next-Page"):
            return
