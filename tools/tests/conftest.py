import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from benchwhy.system import secrets
from benchwhy.text import translation
from dev.scratch import BENCHWHY, SAMPLE, Scratch, report_in
from tests.support import DATA, synthetic
from tests.support.toolchains import need, need_programs

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_LIVE_FIXTURES = {"benchwhy", "browser", "command", "project"}
_LIVE_MARKS = {"smoke", "nightly"}
_TOOLCHAINS = {"java", "javac", "mvn", "gradle", "sbt", "go", "c++"}
_WRITING = {"compare", "run", "scale", "profile", "explain", "bisect", "diff"}
_PROGRAM = """
import os, sys, time
size, fork = sys.argv[1:3]
COST = 10
with open(os.environ["DIARY"], "a") as diary:
    print(COST, size, fork, file=diary)
if size == "crash":
    sys.exit("no such size")
time.sleep(60 * (size == "hang"))
with open("times.txt", "a") as times:
    print(f"put took {COST}.00{fork} ms\\nget took 0.0020 s", file=times)
"""
_OFFLINE = ("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark as live every test that uses a fixture which starts benchwhy, a JVM or a browser, or a mark of one."""
    for item in items:
        marks = {mark.name for mark in item.iter_markers()}
        if _LIVE_FIXTURES.intersection(item.fixturenames) or marks & _LIVE_MARKS:
            item.add_marker("live")


@pytest.fixture(autouse=True)
def forbid_toolchains(request, monkeypatch):
    """Fail a quick test that starts a toolchain, also on a machine that has it."""
    if request.node.get_closest_marker("live"):
        return
    start = subprocess.Popen.__init__

    def checked_start(process, args, *others, **options):
        if Path(args[0]).name in _TOOLCHAINS:
            pytest.fail(f"This test starts {args[0]}, so it needs @pytest.mark.live.")
        start(process, args, *others, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", checked_start)


@pytest.fixture(autouse=True)
def reset_language():
    """A task that runs in this process sets the language for all of it."""
    yield
    translation.use_language("en")


@pytest.fixture(autouse=True)
def forget_the_secrets(monkeypatch):
    """Each test starts as a process does, knowing of no secret."""
    monkeypatch.setattr(secrets, "seen", secrets.Seen())


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The tests leave the user's cache and the machine's lock alone, and depend on neither."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCHWHY_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
        patch.setattr("tempfile.tempdir", os.environ["TMPDIR"])
        # Without its bytecode, each of several hundred commands would compile Invoke again.
        for name in ("ASYNC_PROFILER_HOME", "BENCHWHY_PROFILER_MIRROR", "FORCE_COLOR", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        for name in [name for name in os.environ if name.startswith(("DEADLOCK_", "GITHUB_", "GITLAB_", "CI_"))]:
            patch.delenv(name)
        # A build tool's own JVM lives for seconds, and ends sooner without the second compiler.
        for name in ("MAVEN_OPTS", "SBT_OPTS"):
            patch.setenv(name, f"{os.environ.get(name, '')} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        yield


@dataclass
class Done:
    status: int
    out: str
    err: str
    folder: Path

    @property
    def report(self):
        assert (self.folder / "report.json").exists(), self.err
        return report_in(self.folder)

    @property
    def case(self):
        [case] = self.report["cases"]
        return case

    @property
    def cases(self):
        return {case["benchmark"].rpartition("bench.")[2]: case for case in self.report["cases"]}


@pytest.fixture(scope="session")
def benchwhy(tmp_path_factory):
    """Runs the command in a folder. A task that writes reports gets an --output."""
    runs, numbers = tmp_path_factory.mktemp("runs"), count()

    def run(cwd, task, *arguments, output=None, command=BENCHWHY, env=None):
        folder = output or runs / str(next(numbers))
        flags = ["--output", folder] if output or task in _WRITING else []
        done = subprocess.run(
            [*command, task, *flags, *arguments],
            cwd=getattr(cwd, "folder", cwd),
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Done(done.returncode, done.stdout, done.stderr, folder)

    return run


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """The sample and data/sample_benchmarks/, with no settings file. The branch `slower` doubles Work.planted.

    All tests share it. One that adds a branch uses `own_project`.
    """
    sample = Scratch.copy_of(SAMPLE, tmp_path_factory.mktemp("project") / "my project")
    for source in (DATA / "sample_benchmarks").glob("*.java"):
        shutil.copy(source, sample.folder / "jmh/src/main/java/dev/benchwhy/sample/bench")
    sample.commit("Add unusual benchmarks")
    sample.branch(
        "slower",
        {
            "Work.java": {"times = 1;": "times = 2;", "changed = false;": "changed = true;"},
            "Unusual.java": {"long oldName(": "long newName("},
        },
    )
    return sample


@pytest.fixture
def own_project(project, tmp_path):
    """A copy of `project` that a test may change. Builds are cached by content, so the two share theirs."""
    return Scratch(shutil.copytree(project.folder, tmp_path / project.folder.name))


@pytest.fixture
def git_and_sh():
    """All that a quick test may start: git, a shell, and the small programs that come with one."""
    need_programs("git", "sh")


@pytest.fixture
def repository(tmp_path, git_and_sh):  # noqa: ARG001
    """A repository with one small file."""
    (tmp_path / "seed").mkdir()
    (tmp_path / "seed/file.txt").write_text("one\n")
    return Scratch.copy_of(tmp_path / "seed", tmp_path / "repository")


@pytest.fixture
def command(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("DIARY", str(tmp_path / "diary"))
    (repository.folder / "bench.py").write_text(_PROGRAM)
    (repository.folder / "benchwhy.toml").write_text(
        f'[harness]\ncommand = "{sys.executable} -S bench.py {{size}} {{fork}}"\nparams = {{ size = [1, 2] }}\n'
        "results = 'times.txt'\npatterns = ['(?P<name>\\w+) took (?P<time>.*)']\ntimeout = 3\n"
    )
    repository.commit("Add a benchmark")
    repository.branch("slower", {"bench.py": {"COST = 10": "COST = 12"}})
    return repository


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, (os.environ.get("BROWSER_FOR_TESTS", ""), *_BROWSERS))), None)
    need(path, "Chromium (install it with 'apt install chromium', or set BROWSER_FOR_TESTS)")
    with sync_playwright() as playwright:
        arguments = [*_OFFLINE, "--disable-component-update", "--disable-sync"]
        launched = playwright.chromium.launch(executable_path=path, args=arguments)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page raises an error or asks the network for anything."""
    faults, pages = [], []

    def open_file(file, **options):
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_file
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def mixed():
    return synthetic.run(
        synthetic.case("Same.run", synthetic.around(0)),
        synthetic.case("Quick.run", synthetic.around(-0.2)),
        synthetic.case("Slow.run", synthetic.around(0.06), "thrpt"),
        synthetic.case("Noisy.run", synthetic.around(0.01, 0.05)),
        synthetic.case("New.run", [], only_in="head"),
    )
