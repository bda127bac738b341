"""One build in progress: where it runs, and how its commands are run and reported."""

import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.builds.inputs import ExternalInputs
from benchwhy.builds.modules import Module, folders_upward
from benchwhy.config.settings import BuildSettings
from benchwhy.model.errors import FailureError
from benchwhy.system import cache, processes, secrets
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(r"^\[(ERROR|FATAL|error)\] *\S|^(\S.*: )?error: |^e: |^\S+\.go:\d+:\d+: ")
_GRADLE_CAUSE = re.compile(r"^\* What went wrong:\n(.*?)\n\* Try:", re.MULTILINE | re.DOTALL)
_MAVEN_FOOTER = re.compile(
    r"To see the full stack|Re-run Maven|For more information|\[Help \d\] http|After correc|-rf :"
)
_STACK_FRAME = re.compile(r"\s+(at \S+\(.*\)|\.\.\. \d+ more)$")
_LINES_SHOWN = 15
_LONGEST_LINE = 1000
_WRONG_JDK = (
    r"option \S+ is no longer supported|invalid (target|source) release|release version \d+ not supported"
    r"|requires J(VM|ava) \d+|Unsupported class file major version|class file has wrong version"
    r"|invalid flag: --release|Cannot find a Java installation|Detected JDK.* allowed range"
)
_NO_DOWNLOAD = r"org\.(gradle|apache\.maven)\.wrapper|Failed to fetch"
_ADVICE = {"No space left on device": "no-room", _WRONG_JDK: "other-jdk", _NO_DOWNLOAD: "no-wrapper"}


class ShortcutError(Exception):
    """A build that left something out went wrong, or cannot be trusted. It must be made again in full.

    The text is for the log.
    """


@dataclass(frozen=True)
class Output:
    """What a build made of a module: its class path, the folder that it runs in, and how the build would run it.

    `own` are the entries that hold the module's own classes, if those are known. The keys of `flags` are the
    three of @Fork, such as jvmArgs, and `inherited` for those of JMH's own JVM. `options` are JMH's. If the class path
    is one runnable jar, `packed` has the entries that it was made from. `origin` names what sets the flags and options.
    """

    classpath: list[Path]
    workdir: Path
    module: str = ""
    own: list[Path] = field(default_factory=list)
    flags: dict[str, list[str]] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    packed: list[Path] = field(default_factory=list)
    origin: str = ""


@dataclass(frozen=True)
class Job:
    """One build. `entry` is its folder in the cache, `tree` the exported files, and `project` a folder among them.

    `published` gathers the jars of the project's modules that were downloaded, for whatever use. With `shortcuts`, the
    tool may leave out needless work, and take what cannot have changed from `donor`, a finished build like this one.
    """

    name: str
    entry: Path
    tree: Path
    project: Path
    jdk: Jdk | None
    settings: BuildSettings
    published: list[Path] = field(default_factory=list)
    external: ExternalInputs = field(default_factory=ExternalInputs)
    shortcuts: bool = False
    donor: "Job | None" = None

    @property
    def original(self) -> Path:
        """The copy of the finished tree that nothing writes to."""
        return self.entry / "original"

    @property
    def log(self) -> Path:
        """The file that gets the output of every command."""
        return self.entry / "build.log"

    def run(
        self,
        argv: processes.Argv,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        watch: Callable[[str], None] | None = None,
    ) -> None:
        """Run a command, and raise with the tool's own error lines if it fails. `watch` follows its output."""
        variables = (self.jdk.environment() if self.jdk else {}) | dict(env or {})
        if not processes.logged(argv, self.log, cwd=cwd or self.project, env=variables, watch=watch):
            cache.check_room(self.entry)
            output = self.log.read_text(errors="replace")
            lines = error_lines(output).replace(f"{self.tree}/", "")
            advice = " ".join(code for pattern, code in _ADVICE.items() if re.search(pattern, output))
            raise FailureError("build", lines, self.log, name=self.name, advice=advice)

    def note(self, text: str) -> None:
        """Add a line of benchwhy's own to the log."""
        with self.log.open("ab") as log:
            log.write(secrets.redact_bytes(os.fsencode(f"[benchwhy] {text}\n")))

    def outside(self, paths: Iterable[Path]) -> list[Path]:
        """Return the paths that lie outside the build's folder, and outside its JDK, which is in the cache's key."""
        known = [self.entry]
        if self.jdk:
            known.append(self.jdk.home.resolve())
        return [path for path in sorted(paths) if not any(map(path.is_relative_to, known))]

    def folder_of(self, module: Module) -> Path:
        """Return a module's folder in this build."""
        return (self.project / module.folder).resolve()

    def by_root(self, modules: Sequence[Module], root_of: Callable[[Sequence[Path]], Path]) -> dict[Path, list[Module]]:
        """Group modules by their build's root, which `root_of` finds among a module's folder and those above it."""
        groups: dict[Path, list[Module]] = {}
        for module in modules:
            groups.setdefault(root_of(folders_upward(self.folder_of(module), self.tree)), []).append(module)
        return groups

    def launcher(self, wrapper: str, program: str, cwd: Path) -> str | Path:
        """Return the nearest wrapper script if the project has one, or else the installed program."""
        for folder in folders_upward(cwd, self.tree):
            if self.settings.wrapper and (script := folder / wrapper).is_file():
                # A wrapper that was committed on Windows has lost its execute bit.
                script.chmod(0o755)
                return script
        return processes.require(program)


def settings_advice() -> str:
    """Return the settings to write for a build that benchwhy cannot work out."""
    example = '[build]\ncommand = "make benchmarks"\nclasspath = ["out/classes", "lib/*.jar"]'
    return translate(
        "In benchwhy.toml, name the command that builds the benchmarks, and the class path that it leaves:\n{example}",
        example=textwrap.indent(example, "  "),
    )


def error_lines(log: str) -> str:
    """Return the lines of a build's log that say what went wrong, or else its last lines."""
    text = _COLOUR.sub("", log)
    lines = [line for line in text.splitlines() if not _STACK_FRAME.match(line)]
    errors = [line for line in lines if _ERROR.search(line) and not _MAVEN_FOOTER.search(line)]
    errors += [line.strip() for cause in _GRADLE_CAUSE.findall(text) for line in cause.splitlines() if line.strip()]
    errors = list(dict.fromkeys(errors))
    return "\n".join(f"  {line[:_LONGEST_LINE]}" for line in errors[:_LINES_SHOWN] or lines[-_LINES_SHOWN:])
