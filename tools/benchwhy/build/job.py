"""One build in progress: where it runs, and how its commands are run and reported."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy import processes
from benchwhy.build.jdk import Jdk
from benchwhy.errors import FailureError
from benchwhy.settings import BuildSettings

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(r"^\[(ERROR|FATAL)\] *\S|: error: |^> (?!Task )|^e: ")
_MAVEN_FOOTER = re.compile(
    r"To see the full stack|Re-run Maven|For more information|\[Help \d\] http|After correc|-rf :"
)
_LINES_SHOWN = 15


@dataclass(frozen=True)
class Job:
    """`entry` is the build's folder in the cache, `tree` the exported files, `project` a folder among them.

    `published` gathers the jars of the project's own modules that were downloaded instead of built.
    """

    name: str
    entry: Path
    tree: Path
    project: Path
    jdk: Jdk
    settings: BuildSettings
    published: list[str] = field(default_factory=list)

    @property
    def log(self) -> Path:
        """The file that gets the output of every command."""
        return self.entry / "build.log"

    def run(self, argv: processes.Argv, *, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> None:
        """Run a command, and raise with the tool's own error lines if it fails."""
        with self.log.open("ab") as log:
            log.write(os.fsencode(f"$ {shlex.join(map(str, argv))}\n"))
        if not processes.logged(argv, self.log, cwd=cwd or self.project, env=self.jdk.environment() | dict(env or {})):
            lines = error_lines(self.log).replace(f"{self.tree}/", "")
            raise FailureError(f"The build of {self.name} failed:\n{lines}\nThe whole log is {self.log}")

    def launcher(self, wrapper: str, program: str) -> list[str | Path]:
        """Return the project's wrapper script if it has one, or else the installed program."""
        for folder in (self.project, *self.project.parents):
            script = folder / wrapper
            if folder.is_relative_to(self.tree) and script.is_file():
                # A wrapper that was committed on Windows has lost its execute bit.
                script.chmod(0o755)
                return [script]
        return [processes.require(program)]


def error_lines(log: Path) -> str:
    """Return the lines of a build's log that say what went wrong, or else its last lines."""
    lines = _COLOUR.sub("", log.read_text(errors="replace")).splitlines()
    errors = list(dict.fromkeys(line for line in lines if _ERROR.search(line) and not _MAVEN_FOOTER.search(line)))
    return "\n".join(f"  {line}" for line in errors[:_LINES_SHOWN] or lines[-_LINES_SHOWN:])
