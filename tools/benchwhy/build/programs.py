"""Builds that leave a tree of files to run programs in, cached like those of JMH."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass

from benchwhy import cache
from benchwhy.build import shelf
from benchwhy.build.jdk import Jdk
from benchwhy.build.job import Job
from benchwhy.build.source import Source
from benchwhy.settings import BuildSettings

# Raise this when a change here means that the builds in users' caches must be made again.
_RECIPE = 1


@dataclass(frozen=True)
class Built:
    """A finished job, and what keeps its files in the cache."""

    job: Job
    lease: shelf.Lease


def build(source: Source, settings: BuildSettings, jdk: Jdk | None, key: object, make: Callable[[Job], None]) -> Built:
    """Build a source with `make`, unless that has been done. `key` is whatever else the result depends on."""
    entry = shelf.entry(_RECIPE, "programs", source.content, source.project, settings, jdk, key)
    tree, lease = entry / "tree", shelf.Lease(entry)
    job = Job(source.name, entry, tree, tree / source.project, jdk, settings)
    with cache.lock(entry):
        if not (entry / "finished").exists():
            shutil.rmtree(entry, ignore_errors=True)
            entry.mkdir()
            source.export(tree)
            make(job)
            shelf.weigh(entry)
            (entry / "finished").touch()
    return Built(job, lease)
