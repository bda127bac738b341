"""The lock-order agent, on plain JVMs and in benchmarks."""

import os
import subprocess

import pytest

from benchwhy.deadlock import agent
from benchwhy.system import jdk
from tests.support import DATA
from tests.support.projects import SLOWER
from tests.support.toolchains import installed_jdks, jdk_majors

SCENARIOS = DATA / "lock_scenarios"
BRIEF = ("--warmup", "0", "--measure", "0.2")
RISKY = ("--benchmark", "Risky.bothWays", *BRIEF)
ON = {"DEADLOCK_DETECTION_ENABLED": "true"}


@pytest.fixture(scope="module")
def track(benchwhy, tmp_path_factory):
    """Runs a scenario as the manual says to run any JVM, and returns the process and the findings."""
    folder = tmp_path_factory.mktemp("scenarios")
    jar = benchwhy(folder, "install-agent").out.strip()
    subprocess.run(
        [installed_jdks()[jdk_majors()[0]].tool("javac"), "-d", folder, SCENARIOS / "Scenarios.java"], check=True
    )

    def run(name, on=None, **env):
        java = [(on or jdk.find()).tool("java"), "-Xmx32m", "-Xverify:all", agent.flag(jar, folder / "found")]
        command = [*java, "-cp", folder, "Scenarios", name]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=False, timeout=300)
        return done, agent.findings(folder / "found", SCENARIOS)

    return run


@pytest.mark.parametrize(
    ("name", "kind", "threads", "lock"),
    [
        ("blocks", "order", 2, "java.lang.Object@"),
        ("methods", "order", 2, "Scenarios@"),
        ("staticMethods", "order", 2, "Scenarios.class@"),
        ("reentrantLocks", "order", 2, "ReentrantLock@"),
        ("readWriteLocks", "order", 2, "(read)"),
        ("three", "order", 3, "java.lang.Object@"),
        ("guardedByDifferentLocks", "order", 2, "java.lang.Object@"),
        ("upgrade", "upgrade", 1, "(read)"),
    ],
)
@pytest.mark.smoke
def test_a_finding_is_reported_once_with_each_stack(track, name, kind, threads, lock):
    done, [finding] = track(name)
    assert (done.stdout, done.stderr.count("POTENTIAL DEADLOCK")) == ("done\n", 1)
    assert (finding.kind, len(finding.cycle)) == (kind, threads)
    assert any(lock in each.holds for each in finding.cycle)
    for each, following in zip(finding.cycle, [*finding.cycle[1:], finding.cycle[0]], strict=True):
        assert each.wants.split()[0] == following.holds.split()[0]
        assert any(name in place.method for place in each.stack)
        assert each.held_at.file == "Scenarios.java"
        assert bool(each.at.code)


@pytest.mark.parametrize(
    "name",
    ["oneOrder", "reentry", "tryLock", "guarded", "downgrade", "readersOnly", "releasedByAnException", "manyLocks"],
)
def test_what_is_no_finding(track, name):
    done, found = track(name)
    assert (done.stdout, found) == ("done\n", []), done.stderr


@pytest.mark.parametrize("major", jdk_majors())
def test_one_jar_serves_every_jdk(track, major):
    assert [len(track(name, installed_jdks()[major])[1]) for name in ("methods", "readWriteLocks", "tryLock")] == [
        1,
        1,
        0,
    ]


def test_yunikorns_variables(track):
    assert track("blocks", DEADLOCK_DISABLE_LOCK_ORDER="true")[1] == []
    assert len(track("upgrade", DEADLOCK_DISABLE_LOCK_ORDER="true")[1]) == 1
    assert track("blocks", DEADLOCK_DETECTION_ENABLED="false")[1] == []
    done, found = track("blocks", DEADLOCK_EXIT="true")
    assert (done.returncode, done.stdout, len(found)) == (1, "", 1)


def test_a_profile_finds_a_deadlock_that_did_not_happen(benchwhy, project, visit):
    done = benchwhy(project, "profile", "--mode", "deadlock", *RISKY)
    [finding] = done.case["locks"]
    assert done.status == 0, done.out + done.err
    assert done.report["diagnostic"] is True
    assert "Potential deadlocks: 1." in done.out
    assert {each["at"]["code"] for each in finding["cycle"]} == {"JOURNAL.lock();", "synchronized (LEDGER) {"}
    assert visit(done.folder / "report.html").locator("svg.ring rect").count() == 4
    done = benchwhy(project, "profile", "--mode", "none", *RISKY, env=ON | {"DEADLOCK_EXIT": "true"})
    assert done.status == 4, done.out + done.err
    assert len(done.case["locks"]) == 1
    assert "DEADLOCK_EXIT" in done.out


def test_the_variable_makes_a_run_diagnostic_and_leaves_a_comparison_alone(benchwhy, project):
    verbose = ("--", "-jvmArgsAppend", "-verbose:class")
    done = benchwhy(project, "run", "--forks", "2", *RISKY, *verbose, env=ON)
    assert done.report["diagnostic"] is True
    assert len(done.case["locks"]) == 1
    assert "dev.benchwhy.locks" in (done.folder / "logs/case-1.log").read_text()
    assert not (done.folder / "results.json").exists()
    done = benchwhy(project, "compare", *SLOWER, "--all", "--pairs", "1", "--turn", "20ms", *RISKY, *verbose, env=ON)
    assert done.report["diagnostic"] is False
    assert "locks" not in done.case
    assert "dev.benchwhy.locks" not in (done.folder / "logs/case-1-head.log").read_text()
