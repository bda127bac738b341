"""Whether a change can affect the tests. Prints `run: why` or `skip: why`, and needs nothing installed."""

import os
import subprocess
import sys

# The tests build the sample, install the package with its README, and check the manual against the tasks.
EXERCISED = (
    "tools",
    "benchmarks",
    "examples",
    "docs",
    "tasks.py",
    "noxfile.py",
    "pyproject.toml",
    "benchwhy.toml",
    "Makefile",
    "README.md",
    "README.zh.md",
    ".ci",
    ".github",
    "action.yml",
)
_SHOWN = 3


def decide(base: str | None) -> str:
    """Compare the working tree with its merge base. When in doubt, the tests run."""
    branch = os.environ.get("GITHUB_BASE_REF") or "main"
    candidates = [base] if base else [f"origin/{branch}", branch]
    found = next(
        (commit for ref in candidates if (commit := _git("merge-base", "--end-of-options", ref, "HEAD"))), None
    )
    if found is None:
        return f"run: the merge base with {candidates[-1]} is unknown."
    if found == _git("rev-parse", "HEAD"):
        return "run: the merge base is HEAD itself."
    edited = _git("diff", "--name-only", "--no-renames", found, "--", *EXERCISED)
    added = _git("ls-files", "--others", "--exclude-standard", "--", *EXERCISED)
    if edited is None or added is None:
        return "run: git cannot tell what changed."
    if changed := edited.splitlines() + added.splitlines():
        more = f" and {len(changed) - _SHOWN} more" if len(changed) > _SHOWN else ""
        return f"run: {', '.join(changed[:_SHOWN])}{more} changed since {found[:12]}."
    return f"skip: nothing that the tests exercise changed since {found[:12]}."


def _git(*arguments: str) -> str | None:
    done = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace", check=False)
    return done.stdout.strip() if done.returncode == 0 else None


if __name__ == "__main__":
    print(decide(sys.argv[1] if sys.argv[1:] else None))
