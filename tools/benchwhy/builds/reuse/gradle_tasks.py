"""Reusing the donor's Gradle tasks, through a private copy of its build cache."""

import shutil
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

from benchwhy.builds import source_checksums
from benchwhy.builds.job import Job, ShortcutError, error_lines
from benchwhy.builds.reuse import changed_sources, embedded_paths
from benchwhy.system import console

# The folder of Gradle's build cache in a build's entry.
FOLDER = "gradle-cache"


class TaskReuse:
    """The cache of tasks of one job. It starts as a copy of the donor's, if only code and documents have changed."""

    def __init__(self, job: Job) -> None:
        self._job = job
        source_checksums.record(job)
        self._donor = self._suitable_donor()
        if self._donor:
            with suppress(FileNotFoundError):
                shutil.copytree(self._donor.entry / FOLDER, job.entry / FOLDER)

    def check_failure(self, cached_tasks: Set[str]) -> None:
        """Ask for a full build if the donor's tasks may be why Gradle failed."""
        log = self._job.log.read_text(errors="replace")
        if self._donor and cached_tasks and "Compilation " not in log:
            raise ShortcutError(error_lines(log))

    def check_outputs(self, cached_tasks: Set[str], classpath: Iterable[Path]) -> None:
        """Ask for a full build if a task brought the donor's path onto the class path. Else say what was taken."""
        if self._donor is None:
            return
        entry = self._job.entry
        built = (path for path in classpath if path.is_relative_to(entry))
        if any(embedded_paths.leads_elsewhere(path, entry) for path in built):
            raise ShortcutError("The output of a cached task holds the path of its build")
        if cached_tasks:
            console.say(
                "  Tasks that come from the cached build of {name}: {count}",
                count=len(cached_tasks),
                name=self._donor.name,
            )

    def _suitable_donor(self) -> Job | None:
        job = self._job
        changed = changed_sources.since_donor(job)
        if changed is None:
            return None
        if file := changed_sources.first_data_file(changed, job.tree):
            job.note(f"Every task runs again, because {file.relative_to(job.tree)} changed")
            return None
        return job.donor
