"""The working trees of a project's latest comparisons, for `--base last`. They are kept in the cache of builds."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache
from benchwhy.builds.source import Source
from benchwhy.model.errors import UserError
from benchwhy.system import atomic, cache

NAME = "last attempt"


class _Attempt(msgspec.Struct, frozen=True):
    content: str
    commit: str | None
    is_edited: bool

    @property
    def entry(self) -> Path:
        return build_cache.entry("attempt", self.content)


def remember(project: Path, head: Source) -> None:
    """Keep a working tree, beside the one before it that had other files."""
    attempt = _Attempt(head.content, head.commit, head.snapshot is not None)
    if snapshot := head.snapshot:
        with build_cache.Lease(attempt.entry):
            cache.get_or_make(
                attempt.entry, lambda new: shutil.copytree(snapshot, new / "tree", symlinks=True, copy_function=os.link)
            )
    earlier = [each for each in _stored(project) if each.content != attempt.content]
    atomic.write(_file(project), msgspec.json.encode([attempt, *earlier[:1]]))


def last(project: Path, head: Source) -> Source:
    """Return the latest working tree that differs from the head, so that a comparison can be repeated."""
    attempt = min(_stored(project), key=lambda each: each.content == head.content, default=None)
    if attempt is None or (attempt.is_edited and not cache.is_usable(attempt.entry)):
        raise UserError(
            "The cache has no earlier comparison of the working tree of {project}. Compare it with a ref first.",
            project=project,
        )
    snapshot = attempt.entry / "tree" if attempt.is_edited else None
    return replace(head, name=NAME, commit=attempt.commit, content=attempt.content, snapshot=snapshot)


def _stored(project: Path) -> list[_Attempt]:
    try:
        return msgspec.json.decode(_file(project).read_bytes(), type=list[_Attempt])
    except (FileNotFoundError, msgspec.DecodeError):
        return []


def _file(project: Path) -> Path:
    return cache.folder("attempts") / cache.fingerprint(project.resolve())
