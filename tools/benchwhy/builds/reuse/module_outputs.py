"""The files that each module of a Maven build wrote, and copying them into another build."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from benchwhy.builds import inputs
from benchwhy.builds.job import Job
from benchwhy.builds.maven.channel import Artifact, ModuleReport
from benchwhy.builds.reuse import embedded_paths
from benchwhy.changes import folders

_RECORD_FILE = "modules.json"
# What Maven, the compilers, Ant and HawtJNI note for their own next run, under the build's absolute paths.
_NOTES = ("maven-status/", "target/analysis/", "target/antrun/build-", "target/native-build/", ".mvn/")


class ReusableModule(msgspec.Struct):
    """A module of a finished build. `files` has the state of each file that it wrote, by its path from the tree.

    `main_dependencies` leave out those of its tests. It `finds_processors` if javac had one on its class path.
    """

    name: str
    fingerprint: str
    has_tests: bool
    dependencies: set[str] = set()
    main_dependencies: set[str] = set()
    finds_processors: bool = False
    artifacts: list[Artifact] = []
    files: dict[str, str] = {}


def save(job: Job, modules: Mapping[Path, ReusableModule]) -> None:
    """Offer a build's modules, by their folders, to later builds."""
    record = {str(folder.relative_to(job.tree)): module for folder, module in modules.items()}
    with suppress(UnicodeEncodeError):  # A file's name need not be UTF-8.
        (job.entry / _RECORD_FILE).write_bytes(msgspec.json.encode(record))


def of_donor(job: Job) -> dict[Path, ReusableModule]:
    """Return the modules that the job's donor offers, by their folders in the job's own tree."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        if job.donor:
            record = msgspec.json.decode((job.donor.entry / _RECORD_FILE).read_bytes(), type=dict[str, ReusableModule])
            return {job.tree / folder: module for folder, module in record.items()}
    return {}


def change_times(tree: Path) -> dict[str, int]:
    """Return when each file last changed. A program can set a file's modification time, but not this one."""
    files = (
        (name, entry) for name, entry in folders.files(tree) if not any(f"/{note}" in f"/{name}" for note in _NOTES)
    )
    return {name: entry.stat(follow_symlinks=False).st_ctime_ns for name, entry in files}


def written(
    tree: Path, before: Mapping[str, int], reports: Mapping[Path, ModuleReport]
) -> dict[Path, list[str]] | None:
    """Return the files that each module wrote, or None if a module removed a file or wrote outside its own folder."""
    after = change_times(tree)
    if before.keys() - after.keys():
        return None
    files: dict[Path, list[str]] = {folder: [] for folder in reports}
    for name, time in after.items():
        if time != before.get(name):
            owner = next((folder for folder in (tree / name).parents if folder in reports), None)
            if owner is None or not reports[owner].started_ns <= time <= reports[owner].ended_ns:
                return None
            files[owner].append(name)
    return files


def obstacle(module: ReusableModule, job: Job, donor: Job) -> str | None:
    """Return why the donor's output of a module cannot be copied, if it cannot."""
    for artifact in module.artifacts:
        if artifact.path not in module.files and not (job.tree / artifact.path).is_file():
            return f"it did not write its artifact {artifact.path}"
    for name, state in module.files.items():
        if not state or inputs.state(donor.original / name) != state:
            return f"{name} is damaged in the cache"
        if embedded_paths.leads_elsewhere(donor.original / name, job.entry):
            return f"{name} holds the path of its build"
    return None


def copy(module: ReusableModule, job: Job, donor: Job) -> None:
    """Put the donor's output of a module into the job's tree."""
    for folder in {(job.tree / name).parent for name in module.files}:
        folder.mkdir(parents=True, exist_ok=True)
    for name in module.files:
        (job.tree / name).unlink(missing_ok=True)
        shutil.copy2(donor.original / name, job.tree / name, follow_symlinks=False)
