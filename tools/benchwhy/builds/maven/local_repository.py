"""A Maven repository for one build, so that a build can change neither the user's nor the other side's.

It has no link into the user's repository. A Maven extension copies each file from there when Maven asks for it, and
logs it. The project's own artifacts are not copied, so a stale snapshot of them is never found.
"""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from benchwhy.builds import inputs
from benchwhy.builds.inputs import ExternalInputs
from benchwhy.builds.maven import pom

# The repository's folder in a build's entry.
FOLDER = "repository"
_REPOSITORY_OPTION = re.compile(r"""-Dmaven\.repo\.local=("[^"]+"|'[^']+'|\S+)""")
# The files through which this module and CopyOnRead.java communicate.
_SETTINGS_FILE, _LOG_FILE = ".benchwhy-settings", ".benchwhy-log"


def user_repository(project: Path) -> Path:
    """Return the repository that Maven would use in a project."""
    if given := _REPOSITORY_OPTION.search(users_options(project)):
        return project / given[1].strip("\"'")
    settings_files = [Path.home() / ".m2/settings.xml"]
    if maven := shutil.which("mvn"):
        settings_files.append(Path(maven).resolve().parent.parent / "conf/settings.xml")
    for settings in filter(Path.is_file, settings_files):
        if text := pom.read_xml(settings).findtext("{*}localRepository", "").strip():
            return project / os.path.expandvars(text.replace("${user.home}", "${HOME}").replace("${env.", "${"))
    return Path.home() / ".m2/repository"


def users_options(project: Path) -> str:
    """Return the options that the user's variables and the project give Maven, the strongest first."""
    config = project / ".mvn/maven.config"
    configured = os.fsdecode(config.read_bytes()) if config.is_file() else ""
    return " ".join([os.environ.get("MAVEN_ARGS", ""), configured, os.environ.get("MAVEN_OPTS", "")])


def without_repository_option(options: str) -> str:
    """Take the choice of a local repository out of Maven's options."""
    return _REPOSITORY_OPTION.sub("", options)


class PrivateRepository:
    """A build's repository in `folder`. `artifacts` are the project's own, each as group:name."""

    def __init__(self, folder: Path, users_folder: Path, artifacts: Collection[str]) -> None:
        self._folder, self._users_folder = folder, users_folder
        coordinates = (artifact.partition(":") for artifact in artifacts)
        self._project_folders = {f"{group.replace('.', '/')}/{name}" for group, _, name in coordinates}
        folder.mkdir(exist_ok=True)
        (folder / _SETTINGS_FILE).write_bytes(os.fsencode("\n".join([str(users_folder), *sorted(artifacts)])))

    def copy_installed(self) -> None:
        """Copy all that the user has installed, for a tool that cannot load the extension."""
        for metadata in self._users_folder.rglob("maven-metadata-local.xml"):
            target = self._folder / metadata.parent.relative_to(self._users_folder)
            if not (target / metadata.name).exists() and not self._is_project_artifact(target / metadata.name):
                shutil.copytree(metadata.parent, target, dirs_exist_ok=True)

    def published_jars(self) -> list[Path]:
        """Return the jars of the project's own artifacts that were downloaded instead of built."""
        return [file for file in self._downloads() if file.suffix == ".jar" and self._is_project_artifact(file)]

    def share_downloads(self) -> set[Path]:
        """Add the downloaded releases that the user's repository lacks to it, and return their new paths."""
        added = set()
        for file in self._downloads():
            target = self._users_folder / file.relative_to(self._folder)
            if not (target.exists() or file.parent.name.endswith("SNAPSHOT") or self._is_project_artifact(file)):
                # A read-only repository only means that the next build downloads again.
                with suppress(OSError):
                    for name in ("_remote.repositories", f"{file.name}.sha1", file.name):
                        _copy_if_absent(file.with_name(name), target.with_name(name))
                    added.add(target)
        return added

    def _downloads(self) -> Iterator[Path]:
        """Yield the downloaded files. Maven records a remote for each, and none for a file that it installs."""
        for record in sorted(self._folder.rglob("_remote.repositories")):
            origins = re.findall(r"^([^#/>]+)>(.*)=", record.read_text("latin-1"), re.MULTILINE)
            installed = {name for name, remote in origins if not remote}
            yield from filter(Path.is_file, map(record.with_name, sorted({name for name, _ in origins} - installed)))

    def _is_project_artifact(self, file: Path) -> bool:
        """Tell whether a file is the project's. A split repository puts further folders before the group's."""
        path = f"/{file.relative_to(self._folder).as_posix()}"
        return any(f"/{folder}/" in path for folder in self._project_folders)


def record_reads(folder: Path, external: ExternalInputs, shared: Collection[Path] = ()) -> None:
    """Record what Maven has read through a private repository. A next build would read the `shared` downloads."""
    log = folder / _LOG_FILE
    if not log.exists():
        # If Maven ran without the extension, nothing tells what it read.
        external.volatile |= any(path.is_dir() for path in folder.glob("*"))
        return
    for kind, state, name in (line.split("\t", 2) for line in os.fsdecode(log.read_bytes()).splitlines()):
        file = Path(name)
        if kind == "read":
            external.files.setdefault(name, inputs.state(file) if file in shared else state)
            continue
        external.volatile = True
        if file.is_file():
            external.version_lists[os.path.relpath(file, folder)] = zlib.crc32(file.read_bytes())


def _copy_if_absent(file: Path, target: Path) -> None:
    """Copy a file unless the target exists. The link appears whole or not at all, and replaces nothing."""
    if file.exists() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".benchwhy-", dir=target.parent) as staging:
            target.hardlink_to(shutil.copy2(file, staging))
