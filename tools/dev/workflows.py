"""Lints this repository's workflows and those that `init` writes. `--write` makes the former from the templates."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchwhy.ci import workflows
from benchwhy.ci.workflows import Setup, Wanted
from benchwhy.system import atomic
from dev.scratch import ROOT

_EVERYTHING = Wanted(has_nightly=True, has_diagnostics=True)
_OWN = Setup(tools=["maven"], action="")
_SOURCE = "git+https://example.org/benchwhy@0123abc"
_USERS = (
    (
        Setup(_SOURCE, "java/my project", build_java="21", tools=["sbt"], nightly_shards=3, has_submodules=True),
        _EVERYTHING,
    ),
    (Setup(), Wanted(is_advisory=True)),
)
_ACTIONLINT = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"


def main() -> None:
    """Exit with a message at the first fault."""
    if "--write" in sys.argv:
        _write(_OWN, ROOT, _EVERYTHING)
    for place, text in workflows.render(_OWN, _EVERYTHING).items():
        if (ROOT / place).read_text(encoding="utf-8") != text:
            sys.exit(f"{place} differs from its template. Edit the template, and run `nox -s lint -- --write`.")
    _lint(ROOT, "action.yml", ".github/actions")
    for setup, wanted in _USERS:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "init", "--quiet", folder], check=True)
            _write(setup, Path(folder), wanted)
            _lint(Path(folder), f"{setup.action}/action.yml")
            _write(setup, Path(folder), replace(wanted, system="gitlab", has_diagnostics=False))
            files = sorted(Path(folder, workflows.GITLAB_FILE).parent.iterdir())
            if subprocess.call(["check-jsonschema", "--quiet", "--builtin-schema", "vendor.gitlab-ci", *files]):
                sys.exit("The pipeline for GitLab does not fit GitLab's schema.")


def _write(setup: Setup, root: Path, wanted: Wanted) -> None:
    for place, text in workflows.render(setup, wanted).items():
        atomic.write(root / place, text.encode())


def _lint(root: Path, *actions: str) -> None:
    if not (shutil.which("actionlint") or shutil.which("go")):
        sys.exit("actionlint is missing: install it with 'brew install actionlint', or install Go, which can run it.")
    actionlint = ["actionlint"] if shutil.which("actionlint") else ["go", "run", _ACTIONLINT]
    # GitHub's `cache-mode` and `queue` are newer than this actionlint.
    actionlint += ["-ignore", 'unexpected key "(cache-mode|queue)"']
    zizmor = ["zizmor", "--offline", "--quiet", "--strict-collection", ".github/workflows", *actions]
    for command in (actionlint, zizmor):
        if subprocess.call(command, cwd=root):
            sys.exit(f"{command[0]} found faults in the workflows of {root}.")


if __name__ == "__main__":
    main()
