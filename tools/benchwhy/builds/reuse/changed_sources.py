"""The project's files that differ between a build and its donor."""

from collections.abc import Iterable
from pathlib import Path

from benchwhy.builds import source_checksums
from benchwhy.builds.job import Job
from benchwhy.changes import documents, folders

_CODE_ENDINGS = (".java", ".kt", ".scala", ".groovy", ".gradle", ".kts", ".versions.toml")


def since_donor(job: Job) -> set[Path] | None:
    """Return the files that were added, removed or edited, or None if the job has no donor to compare with.

    Every link counts as changed, since what it leads to may have.
    """
    if job.donor is None:
        return None
    old = source_checksums.recorded(job.donor.entry)
    new = source_checksums.recorded(job.entry)
    if not (old and new):
        return None
    links = {name for name, checksum in new.items() if folders.is_link(checksum)}
    return {job.tree / name for name in folders.differing(old, new) | links}


def first_data_file(changed: Iterable[Path], tree: Path) -> Path | None:
    """Return the first file that is neither code nor a document. A code generator may read it unseen."""
    for file in sorted(changed):
        if not (file.name.endswith(_CODE_ENDINGS) or documents.is_document(file.relative_to(tree))):
            return file
    return None
