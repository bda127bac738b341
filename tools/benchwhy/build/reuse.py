"""Builds that leave a tree of files to run programs in, cached like those of JMH."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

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
    job = Job(source.name, entry, entry / "tree", entry / "tree" / source.project, jdk, settings)

    def made() -> Iterator[Path]:
        source.export(job.tree)
        make(job)
        # Only these are sealed, since the benchmarks may write to any other file.
        yield from (file for file in entry.iterdir() if file.suffix in {".json", ".test"})
        yield from (
            file for file in job.tree.rglob("*") if file.suffix in {".jar", ".class"} or os.access(file, os.X_OK)
        )

    return Built(job, shelf.stock(entry, made))
