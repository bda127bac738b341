"""What a build depends on besides the project's files: the machine's set-up, and the files that it read elsewhere."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from benchwhy.jvm import classpath
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

# Any other variable may change a build. These only tell which shell, terminal, CI step or test started benchwhy,
# or are benchwhy's own.
_IRRELEVANT_VARIABLE = re.compile(
    r"_|(OLD)?PWD|SHLVL|COLUMNS|LINES|WINDOWID|STY|TMUX(_PANE)?|\w*TERM_SESSION_ID|SSH_\w+|XDG_SESSION_\w+"
    r"|GITHUB_(ACTION|ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)|PYTEST_CURRENT_TEST|BENCHWHY_\w+|DEADLOCK_\w+"
)
# Settings of build tools and of version managers, under the home folder.
_SETTINGS = (".m2/*.xml", ".m2/maven*.properties", ".mavenrc", ".tool-versions", ".config/mise/*", ".rustup/*.toml")
_GRADLE_SETTINGS = ("gradle.properties", "init.gradle*", "init.d/*")
# These change when the system's headers, libraries or compilers do.
_SYSTEM_FILES = ("/etc/mavenrc", "/etc/ld.so.cache", "/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite")
_NAMED_SETTINGS = re.compile(r"(?<!\S)(?:-g?[st]|--(?:global-)?(?:settings|toolchains))[\s=]+[\"']?([^\s\"']+)")


class ExternalInputs(Struct):
    """The inputs of one build that lie outside its folder.

    `files` has the state of each file that the build read, and `version_lists` a checksum of each remote repository's
    list of versions. A `volatile` build, such as one with a remote snapshot or a version range, may change at any time.
    """

    files: dict[str, str] = {}
    version_lists: dict[str, int] = {}
    volatile: bool = False

    def add_file(self, file: Path) -> None:
        """Record a file or a folder in its present state."""
        self.files.setdefault(str(file), state(file))

    def add_named_settings(self, options: str, folder: Path) -> None:
        """Record the settings files that Maven's options name."""
        for file in named_settings(options, folder):
            self.add_file(file)

    def inherit(self, other: "ExternalInputs") -> None:
        """Add the inputs of a build whose output this one took."""
        self.files = other.files | self.files
        self.version_lists = other.version_lists | self.version_lists
        self.volatile |= other.volatile

    def are_current(self) -> bool:
        """Tell whether a new build would get the same inputs."""
        return not self.volatile and all(state(Path(file)) == known for file, known in self.files.items())

    def conflict(self, other: "ExternalInputs") -> str | None:
        """Return the name of an input that two builds read in different states."""
        files = (name for name, known in self.files.items() if known and other.files.get(name) not in {None, "", known})
        lists = (name for name, known in self.version_lists.items() if other.version_lists.get(name, known) != known)
        return next(files, None) or next(lists, None)


def named_settings(options: str, folder: Path) -> list[Path]:
    """Return the settings files that Maven's options name, when it runs in a folder."""
    names = map(os.path.expandvars, _NAMED_SETTINGS.findall(options))
    return [folder / os.path.expanduser(name) for name in names]  # noqa: PTH111 - It never raises.


def state(path: Path) -> str:
    """Return a text that changes when a file or a folder does, and that is empty if there is none."""
    if os.path.isdir(path):  # noqa: PTH112 - It never raises.
        return classpath.fingerprint([path])
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size}@{status.st_mtime_ns // 10**6}"
    return ""


def machine_fingerprint(jdk: Jdk | None) -> str:
    """Return a checksum of the variables, the programs on PATH, the JDK and the build tools' settings."""
    variables = sorted(pair for pair in os.environ.items() if not _IRRELEVANT_VARIABLE.fullmatch(pair[0]))
    files = [*_programs(), *settings_files(), *([jdk.tool("javac")] if jdk else [])]
    return cache.fingerprint(variables, [(str(file), state(file)) for file in files if not file.is_dir()])


def _programs() -> Iterator[Path]:
    for folder in dict.fromkeys(Path(folder).resolve() for folder in os.get_exec_path() if folder.startswith("/")):
        yield from sorted(file for file in folder.glob("*") if os.access(file, os.X_OK))


def gradle_home() -> Path:
    """Return the folder with the user's own settings of Gradle."""
    return Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle")


def settings_files() -> Iterator[Path]:
    """Yield the files outside a project that set up the build tools."""
    locations = [(Path.home(), _SETTINGS), (gradle_home(), _GRADLE_SETTINGS)]
    if maven := shutil.which("mvn"):
        locations.append((Path(maven).resolve().parent.parent, ("conf/*.xml", "lib/ext/*.jar")))
    yield from (file for folder, patterns in locations for pattern in patterns for file in sorted(folder.glob(pattern)))
    yield from map(Path, _SYSTEM_FILES)
