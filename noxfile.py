"""The project's checks. `nox` runs them all, and `nox -l` lists them."""

import sys
from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_existing_virtualenvs = True

ROOT = Path(__file__).parent
PYPROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
_NO_TESTS = 5  # One of pytest's exit statuses.


def _install(session: nox.Session, *groups: str, product: bool = True) -> None:
    session.install(*(["-e", str(ROOT)] if product else []), *nox.project.dependency_groups(PYPROJECT, *groups))


def _dev(session: nox.Session, module: str, *arguments: str) -> None:
    session.run("python", "-m", f"dev.{module}", *arguments, env={"PYTHONPATH": str(ROOT / "tools")})


def _pytest(session: nox.Session, *tiers: str) -> None:
    """Run the tests that each expression of marks selects. Only the quick ones share the machine with each other."""
    _install(session, "test")
    # A developer's arguments may select the tests of one tier alone.
    statuses = [0, _NO_TESTS] if session.posargs and len(tiers) > 1 else [0]
    for marks in tiers:
        workers = ["--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"] if marks == "not live" else []
        session.run("pytest", "-m", marks, *workers, *session.posargs, success_codes=statuses)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, import-linter on the layers, and actionlint and zizmor on the workflows."""
    _install(session, "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("lint-imports", "--no-logo", "--no-cache")
    _dev(session, "workflows", *session.posargs)


@nox.session
def types(session: nox.Session) -> None:
    """Run strict mypy on the source."""
    _install(session, "types")
    session.run("mypy")


@nox.session
def docs(session: nox.Session) -> None:
    """Build the English and Chinese manuals into site/."""
    _install(session, "docs")
    _dev(session, "manual", str(ROOT / "docs"), *(session.posargs or [str(ROOT / "site")]))


@nox.session(default=False)
def quick(session: nox.Session) -> None:
    """Run the tests that need only Python. Arguments after `--` go to pytest."""
    _pytest(session, "not live")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the quick tests, and the main tests with real tools."""
    _pytest(session, "not live", "smoke and not nightly")


@nox.session
def live(session: nox.Session) -> None:
    """Run the other tests with real tools that CI runs: more build layouts, JDKs, harnesses and faults."""
    _pytest(session, "live and not (smoke or nightly)")


@nox.session(default=False)
def nightly(session: nox.Session) -> None:
    """Run the tests with real tools that CI leaves out, as it has another of each kind."""
    _pytest(session, "nightly")


@nox.session(default=False, venv_backend="none")
def ci(session: nox.Session) -> None:
    """Run the tests, if the tools changed since the merge base with the ref after `--` (default: main)."""
    answer = session.run(sys.executable, ROOT / "tools/dev/gate.py", *session.posargs, silent=True, log=False)
    decision, _, reason = str(answer).strip().partition(": ")
    if decision == "skip":
        session.skip(reason)
    session.log(f"Running the tests: {reason}")
    session.notify("tests", posargs=[])
    session.notify("live", posargs=[])


@nox.session(default=False)
def benchmark(session: nox.Session) -> None:
    """Measure benchwhy itself, within 45 minutes. `-- --help` lists the longer parts."""
    _install(session)
    _dev(session, "benchmark", *session.posargs)


@nox.session(default=False)
def conformance(session: nox.Session) -> None:
    """Put benchwhy beside plain JMH, within 45 minutes. `-- --help` lists the longer parts."""
    _install(session)
    _dev(session, "conformance", *session.posargs)


@nox.session(default=False)
def simulate(session: nox.Session) -> None:
    """Run `compare` on simulated forks, or replay a real run, in seconds. `-- --help` lists the choices."""
    _install(session)
    _dev(session, "simulator", *session.posargs)


@nox.session(default=False)
def kills(session: nox.Session) -> None:
    """Kill 50 runs at seeded random moments, and resume each."""
    _install(session)
    _dev(session, "kills", *session.posargs)


@nox.session(default=False)
def pictures(session: nox.Session) -> None:
    """Make the manual's quoted output and its pictures. `-- --help` lists the choices."""
    _install(session, "test")
    _dev(session, "pictures", *session.posargs)
