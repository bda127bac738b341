"""Telling when benchmarks run a release of the library beside them, which no change of its sources could reach."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchwhy.builds.job import Job, settings_advice
from benchwhy.harnesses.jmh.building import source_scan
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError

_MAIN_SOURCE = re.compile(r"/src/main/\w+/(.+)\.\w+$")


def check(job: Job, entries: Sequence[Path]) -> None:
    """Refuse a downloaded jar if most of its classes have their sources in the tree, and were not built."""
    matches = (_MAIN_SOURCE.search(f"/{file.relative_to(job.tree)}") for file in source_scan.source_files(job.tree))
    built = [entry for entry in entries if entry.is_relative_to(job.tree) or _is_installed(entry, job)]
    unbuilt = {f"{match[1]}.class" for match in matches if match} - classpath.names(built)
    for jar in (entry for entry in entries if unbuilt and entry not in built and entry.name not in job.published):
        classes = {name for name in classpath.names([jar]) if name.endswith(".class") and not set("-$") & set(name)}
        if 2 * len(classes & unbuilt) > len(classes):
            raise UserError(
                "The benchmarks of {name} run {jar}, and not the sources of that library in the project. {advice}",
                name=job.name,
                jar=jar.name,
                advice=settings_advice(),
            )


def _is_installed(entry: Path, job: Job) -> bool:
    """Tell whether the build's own Maven installed a jar. Maven records no remote for such a one."""
    record = entry.with_name("_remote.repositories")
    return entry.is_relative_to(job.entry) and record.is_file() and f"{entry.name}>=" in record.read_text("latin-1")
