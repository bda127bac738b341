"""A throw-away git repository around a copy of a project, in which changes are planted."""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "benchmarks"
BENCHWHY = (sys.executable, "-m", "benchwhy")
_SETTINGS = ("user.name=benchwhy", "user.email=benchwhy@localhost", "commit.gpgsign=false", "core.hooksPath=/dev/null")

# For each file name, the texts to replace and what replaces them.
Edits = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Scratch:
    """Its first commit is on the branch main."""

    folder: Path

    @classmethod
    def copy_of(cls, project: Path, folder: Path) -> Self:
        """Copy a project into a folder, and commit it."""
        shutil.copytree(project, folder, ignore=shutil.ignore_patterns("target"), dirs_exist_ok=True)
        made = cls(folder)
        made.git("init", "--quiet", "--initial-branch=main")
        made.commit("Import the project")
        return made

    def git(self, *arguments: str | Path) -> str:
        """Run git, whatever the user's own settings ask of a commit."""
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        return subprocess.check_output(["git", *settings, *arguments], cwd=self.folder, text=True).strip()

    def edit(self, edits: Edits) -> None:
        """Change files. Each is named without its folder, and each text must be in it."""
        for name, replacements in edits.items():
            [file] = self.folder.glob(name) if name == "pom.xml" or "/" in name else self.folder.rglob(name)
            text = file.read_text(encoding="utf-8")
            for old, new in replacements.items():
                if old not in text:
                    raise ValueError(f"{file} does not contain {old!r}")
                text = text.replace(old, new)
            file.write_text(text, encoding="utf-8")

    def commit(self, message: str) -> str:
        """Commit everything, and return the commit."""
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name: str, edits: Edits, message: str | None = None) -> str:
        """Commit edits on a new branch off main, go back to main, and return the branch's name."""
        self.git("switch", "--quiet", "--create", name, "main")
        self.edit(edits)
        self.commit(message or name)
        self.git("switch", "--quiet", "main")
        return name


def report_in(folder: Path) -> dict[str, Any]:
    """Read a run's report.json, as a user's script would."""
    return dict(json.loads((folder / "report.json").read_bytes()))
