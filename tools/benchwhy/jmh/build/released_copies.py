"""Telling when benchmarks run a release of the library beside them, which no change of its sources could reach."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchwhy.builds.job import Job, settings_advice
from benchwhy.jmh.build import source_scan
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError

_MAIN_SOURCE = re.compile(r"/src/(?:main|\w+Main)/\w+/(.+)\.\w+$")


def check(job: Job, entries: Sequence[Path]) -> None:
    """Refuse a downloaded jar if most of its classes have their sources in the tree, and were not built."""
    matches = (_MAIN_SOURCE.search(f"/{file.relative_to(job.tree)}") for file in source_scan.source_files(job.tree))
    built = [entry for entry in entries if entry.is_relative_to(job.tree) or _is_installed(entry, job)]
    # A jar with JMH in it has the dependencies' classes too.
    compiled = classpath.names([entry for entry in built if not classpath.holds([entry], classpath.JMH_RUNNER)])
    stems = {match[1] for match in matches if match} - set(map(_stem, compiled))
    for jar in (entry for entry in entries if stems and entry not in built and entry not in job.published):
        names = classpath.names([jar])
        classes = {_stem(name) for name in names if name.endswith(".class") and not set("-$") & set(name)}
        if 2 * len(classes & stems) > len(classes):
            raise UserError(
                "The benchmarks of {name} run {jar}, and not the sources of that library in the project. {advice}",
                name=job.name,
                jar=jar.name,
                advice=settings_advice(),
            )


def _stem(name: str) -> str:
    """Return the likely source file of a class, without its ending. Kotlin puts a file's functions into NameKt."""
    return name.removesuffix(".class").removesuffix("Kt")


def _is_installed(entry: Path, job: Job) -> bool:
    """Tell whether the build's own Maven installed a jar. Maven records no remote for such a one."""
    record = entry.with_name("_remote.repositories")
    return entry.is_relative_to(job.entry) and record.is_file() and f"{entry.name}>=" in record.read_text("latin-1")
