"""Processes that hang, and some that only seem to."""

import pytest

from dev.scratch import Scratch
from tests.support import DATA
from tests.support.projects import SLOWER, example
from tests.support.tiers import each_jdk
from tests.support.toolchains import installed_jdks, need, need_programs

BRIEF = ("--warmup", "0.1", "--measure", "0.2")
IMPATIENT = ("--deadlock-timeout", "1")


def test_a_deadlock_fails_its_case_and_is_drawn(benchwhy, project, visit):
    flags = ("--benchmark", "Crossed|Shapes.threads", "--pairs", "6", "--turn", "10ms", *BRIEF)
    done = benchwhy(project, "compare", *SLOWER, *flags, env={"DEADLOCK_TIMEOUT_SECONDS": "3"})
    case = done.cases["Troubled.Crossed.inTheHead"]
    assert (done.status, case["verdict"], case["hang"]["kind"]) == (4, "failed", "deadlock")
    assert len(done.cases["Unusual.Shapes.threads"]["pairs"]) == 6
    [cycle] = case["hang"]["cycles"]
    auditor, worker = sorted(cycle, key=lambda each: each["thread"])
    assert (auditor["wants"], auditor["holds"]) == (worker["holds"], worker["wants"])
    assert worker["at"]["code"] == "JOURNAL.lock();"
    assert worker["held_at"]["file"].endswith("Troubled.java")
    assert "Holding frame" in done.out
    assert "Taken at" not in done.out
    assert len(case["hang"]["dumps"]) == 2
    for dump in case["hang"]["dumps"]:
        assert "<b>auditor</b>" in (done.folder / dump).read_text()
    assert "<b>auditor</b>" in visit(done.folder / "report.html").locator("svg.ring text").all_text_contents()


def test_stalls_are_told_apart(benchwhy, project):
    done = benchwhy(project, "run", "--benchmark", "Troubled.Stall", "--forks", "1", *IMPATIENT, *BRIEF)
    hangs = {name.rpartition(".")[2]: case["hang"] for name, case in done.cases.items()}
    assert (done.status, {hang["kind"] for hang in hangs.values()}) == (4, {"stall"})
    workers = {name: hang["stuck"][0] for name, hang in hangs.items()}
    assert {name: worker["at"]["code"] for name, worker in workers.items()} == {
        "latch": "new CountDownLatch(1).await();",
        "loop": "while (true) sink++;",
        "pool": "return one.submit(() -> one.submit(() -> 1).get()).get();",
        "stamped": "lock.writeLock();",
        "upgrade": "lock.writeLock().lock();",
    }
    assert [name for name, worker in workers.items() if worker["cpu"] > 0.05] == ["loop"]
    assert len(hangs["pool"]["stuck"]) == 2
    assert workers["stamped"]["waits_in"].endswith("StampedLock.writeLock")


def test_slow_but_alive_goes_on_up_to_the_limit(benchwhy, project, tmp_path):
    flags = ("--benchmark", "Troubled.Slow", "--mode", "gc", *IMPATIENT, *BRIEF, "--", "-jvmArgsAppend")
    assert benchwhy(project, "profile", *flags, "-Dseconds=12").status == 0
    (tmp_path / "benchwhy.toml").write_text(f'project = "{project.folder}"\n[deadlock]\nlimit = 4\n')
    done = benchwhy(tmp_path, "profile", *flags, "-Dseconds=600")
    assert done.status == 4, done.out + done.err
    assert done.case["hang"]["at_limit"] is True
    assert "hard limit" in done.out


def test_a_set_up_may_wait_for_a_timer_that_does_not_hide_a_later_stall(benchwhy, project):
    flags = ("--benchmark", "Troubled.Polling", "--mode", "gc", *IMPATIENT, *BRIEF)
    hang = benchwhy(project, "profile", *flags, "--", "-jvmArgsAppend", "-Dseconds=14").case["hang"]
    assert (hang["kind"], hang.get("at_limit", False)) == ("stall", False)
    assert hang["stuck"][0]["at"]["code"] == "new CompletableFuture<Void>().join();"


@pytest.mark.nightly
def test_waiting_for_a_quiet_child_is_no_stall_at_the_first_timeout(benchwhy, project):
    done = benchwhy(project, "profile", "--benchmark", "Patient", "--mode", "gc", "--deadlock-timeout", "4", *BRIEF)
    assert done.status == 0, done.out


@pytest.mark.nightly
def test_a_script_that_waits_for_its_jvm_does_not_put_off_a_stall(benchwhy, repository):
    (repository.folder / "Latch.java").write_text(
        "class Latch { public static void main(String[] a) throws Exception {"
        " new java.util.concurrent.CountDownLatch(1).await(); } }"
    )
    (repository.folder / "benchwhy.toml").write_text(
        '[build]\ncommand = "javac Latch.java"\n[harness]\ncommand = ["sh", "-c", "java Latch; echo"]\n'
    )
    hang = benchwhy(repository, "run", "--deadlock-timeout", "10").case["hang"]
    assert hang["kind"] == "stall"
    assert hang["threads"] == ["main"]
    assert hang["seconds"] < 3 * 10


def test_neither_a_long_turn_nor_being_frozen_is_a_hang(benchwhy, project):
    flags = ("--benchmark", "Plain.both", "--pairs", "1", "--turn", "2s", "--deadlock-timeout", "1", *BRIEF)
    # Otherwise a noisy control could have the pair measured again as declared, with no turns.
    done = benchwhy(project, "compare", *SLOWER, *flags, "--schedule", "lockstep")
    assert done.case["plan"]["schedule"] == "lockstep"
    assert len(done.case["pairs"]) == 1
    assert "hang" not in done.case


@pytest.mark.parametrize("major", each_jdk())
def test_the_dumps_of_every_jdk(benchwhy, tmp_path, major):
    made = Scratch.copy_of(DATA / "lock_scenarios", tmp_path / "plain")
    (made.folder / "benchwhy.toml").write_text(
        '[build]\ncommand = "javac Scenarios.java"\n[harness]\ncommand = "java Scenarios hangInThree"\n'
    )
    done = benchwhy(made, "run", "--java", str(major), *IMPATIENT, env={"DEADLOCK_DETECTION_ENABLED": "true"})
    [cycle] = done.case["hang"]["cycles"]
    assert {each["thread"]: each["wants"].partition("@")[0].rpartition(".")[2] for each in cycle} == {
        "first": "ReentrantLock",
        "second": "ReentrantReadWriteLock",
        "third": "Object",
    }
    assert (done.status, [len(finding["cycle"]) for finding in done.case["locks"]]) == (4, [3])


GO = """package locking

import (
\t"sync"
\t"testing"
\t"time"

\t"github.com/sasha-s/go-deadlock"
)

func BenchmarkStuck(b *testing.B) {
\tgo func() { time.Sleep(time.Hour) }()
\tvar group sync.WaitGroup
\tgroup.Add(b.N - 1)
\tgroup.Wait()
}

func BenchmarkCrossed(b *testing.B) {
\tdeadlock.Opts.OnPotentialDeadlock = func() {}
\tvar one, two deadlock.Mutex
\tfor _, pair := range [][2]*deadlock.Mutex{{&one, &two}, {&two, &one}} {
\t\tpair[0].Lock()
\t\tpair[1].Lock()
\t\tpair[1].Unlock()
\t\tpair[0].Unlock()
\t}
\ttime.Sleep(time.Duration(b.N) * time.Millisecond)
}
"""


def test_go_gives_its_goroutines_and_go_deadlocks_reports(benchwhy, tmp_path):
    need_programs("go")
    made = example("go-locking", tmp_path)
    (made.folder / "locking_test.go").write_text(GO)
    done = benchwhy(made, "run", "--forks", "2", *IMPATIENT, env={"DEADLOCK_DETECTION_ENABLED": "true"})
    stuck, crossed = done.report["cases"]
    assert done.status == 4, done.out + done.err
    assert "group.Wait()" in [each["at"]["code"] for each in stuck["hang"]["stuck"]]
    assert "goroutine" in (done.folder / stuck["hang"]["dumps"][0]).read_text()
    assert ([finding["kind"] for finding in crossed["locks"]], len(crossed["forks"])) == (["order"], 2)


@pytest.mark.parametrize(("method", "cycles"), [("monitors", 1), pytest.param("locks", 0, marks=pytest.mark.nightly)])
def test_a_deadlock_of_virtual_threads_is_a_deadlock(benchwhy, project, method, cycles):
    need(25 in installed_jdks(), "JDK 25")
    jar = benchwhy(project, "build").out.strip()
    flags = ("--jar", jar, "--java", "25", "--benchmark", f"Opposed.{method}", "--mode", "gc", *IMPATIENT, *BRIEF)
    hang = benchwhy(project, "profile", *flags, "--", "-jvmArgsAppend", "-Djmh.executor=VIRTUAL").case["hang"]
    assert (hang["kind"], len(hang["threads"]), len(hang.get("cycles", []))) == ("deadlock", 2, cycles)
