"""Harnesses that time themselves: the examples, with their real toolchains, and any command."""

import os

import pytest

from tests.support.projects import SLOWER, codes, example
from tests.support.toolchains import need_programs

TRACKED = ("--head-env", "DEADLOCK_DETECTION_ENABLED=true")


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    need_programs("go")
    return example("go-locking", tmp_path_factory.mktemp("go"))


@pytest.mark.smoke
def test_processes_alternate_and_their_cases_share_them(benchwhy, command, tmp_path):
    done = benchwhy(command, "compare", *SLOWER, "--param", "size=a b;$(c)")
    put, get = done.report["cases"]
    assert (done.status, put["verdict"], put["params"], get["unit"]) == (3, "slower", {"size": "a b;$(c)"}, "s/op")
    assert put["pairs"] == pytest.approx([0.2] * 6, 0.01)
    order = [(10, 1), (12, 1), (12, 2), (10, 2), (10, 3), (12, 3)]
    assert (tmp_path / "diary").read_text().splitlines()[:6] == [f"{cost} a b;$(c) {fork}" for cost, fork in order]
    assert not (command.folder / "times.txt").exists()


def test_sizes_go_forwards_and_backwards(benchwhy, command, tmp_path):
    done = benchwhy(
        command, "scale", "--over", "size", "--param", "size=1,10,100", "--benchmark", "put", "--pairs", "3"
    )
    assert [line.split()[1] for line in (tmp_path / "diary").read_text().splitlines()] == [
        "1",
        "10",
        "100",
        "100",
        "10",
        "1",
        "1",
        "10",
        "100",
    ]
    assert [each["head"]["shape"] for each in done.report["growth"]] == ["constant"]


def test_a_process_that_fails_or_hangs_fails_its_own_cases(benchwhy, command):
    done = benchwhy(command, "run", "--param", "size=crash,hang,1", "--forks", "2")
    crash, hang, put, _ = done.report["cases"]
    assert done.status == 4, done.out + done.err
    assert "no such size" in crash["failure"]
    assert hang["hang"]["at_limit"] is True
    assert put["forks"] == [10.001, 10.002]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{size}", "{sise}", "Did you mean size?"),
        ("{size}", "1", "would change nothing"),
        ("{fork}", "{fork} | tee log", "without a shell"),
        ("'times.txt'", "'../../../x'", "must lie inside the project"),
        ("<time>", "<tim>", "must have the group"),
        ("<time>", "<time", "not a regular expression"),
        ("[harness]", "[harness]\nkind = 'gtst'", "Did you mean gtest?"),
    ],
)
def test_settings_that_cannot_work(benchwhy, command, old, new, message):
    command.edit({"benchwhy.toml": {old: new}})
    done = benchwhy(command, "run")
    assert done.status == 2, done.err
    assert message in done.err


def test_go_with_deadlock_detection_off_and_on(benchwhy, go):
    done = benchwhy(go, "compare", *TRACKED, "--benchmark", "BenchmarkLock", "--param", "depth=2", "--pairs", "8")
    case = done.case
    assert (done.status, case["benchmark"], case["unit"]) == (3, "benchwhy.dev/locking.BenchmarkLock", "ns/op")
    assert case["change"]["estimate"] > 3
    assert case["allocation"]["base"] == 0
    assert {"allocs/op", "locks/s"} < {metric["name"] for metric in case["metrics"]}
    assert benchwhy(go, "list").out.count("\n") == 3
    assert "needs a JMH benchmark" in benchwhy(go, "explain", *TRACKED).err


def test_gos_three_profiles(benchwhy, go, visit):
    grows = {"q.used += amount": "q.used += amount\n\tkept = make([]byte, 100+amount)\n\truntime.Gosched()"}
    go.branch(
        "busy", {"locking.go": grows | {'"os"': '"os"\n\t"runtime"', "func init": "var kept []byte\n\nfunc init"}}
    )
    done = benchwhy(go, "profile", "--ref", "busy", "--mode", "all", "--measure", "0.5")
    alloc, cpu, lock = sorted(done.case["profiles"], key=lambda each: each["mode"])
    use = "benchwhy.dev/locking.(*Quota).Use"
    assert use in [row["name"] for row in cpu["rankings"]["total"]]
    assert alloc["rankings"]["sites"][0]["name"].startswith(f"{use}:")
    assert lock["rankings"]["locks"][0]["name"] == "sync.Mutex"
    assert "(*Quota).Use" in visit(done.folder / cpu["files"]["forward"]).evaluate("cpool.join()")
    assert "It has: cpu, lock, alloc" in benchwhy(go, "profile", "--mode", "wall").err


def test_go_that_does_not_compile(benchwhy, go):
    done = benchwhy(go, "run", "--ref", go.branch("broken", {"locking.go": {"q.used +=": "q.usd +="}}))
    assert done.status == 4, done.out + done.err
    assert "q.usd undefined" in done.report["failure"]


def test_gtest_with_mesoss_lines(benchwhy, tmp_path):
    done = benchwhy(example("gtest-allocator", tmp_path, "gtest/gtest.h"), "scale", "--over", "roles", "--pairs", "8")
    assert [(each["benchmark"], each["sizes"]) for each in done.report["growth"]] == [
        (f"Roles/AllocatorBenchmark.Update.{operation}", [50, 100, 200]) for operation in ("RESERVE", "UNRESERVE")
    ]
    assert done.report["growth"][0]["head"]["exponent"] == pytest.approx(2, abs=0.7)


def test_gtest_cases_that_print_other_lines_or_none_or_do_not_pass(benchwhy, tmp_path):
    made = example("gtest-allocator", tmp_path, "gtest/gtest.h")
    (made.folder / "allocator_test.cc").write_text(
        "#include <gtest/gtest.h>\n"
        'TEST(A, DISABLED_Took) { puts("Sorting took 1.250ms"); }\n'
        "TEST(A, Silent) { usleep(20000); }\n"
        "TEST(A, Wrong) { ASSERT_EQ(1, 2); }\n"
        "TEST(B, Skipped) { GTEST_SKIP(); }\n"
    )
    done = benchwhy(made, "run", "--benchmark", "A[.]", "--forks", "1")
    took, silent, wrong = done.report["cases"]
    assert took["benchmark"] == "A.DISABLED_Took.Sorting"
    assert took["score"] == 1.25
    assert silent["score"] >= 20
    assert done.status == 4, done.out + done.err
    assert "whole-case" in codes(silent)
    assert "Expected equality" in wrong["failure"]
    done = benchwhy(made, "run", "--benchmark", "Skipped")
    assert done.status == 2, done.err
    assert "was skipped" in done.err


def test_google_benchmark(benchwhy, tmp_path):
    made = example("google-benchmark", tmp_path, "benchmark/benchmark.h")
    made.branch("slower", {"lookup.cc": {"ids(state.range(0))": "ids(8 * state.range(0))"}})
    done = benchwhy(made, "compare", *SLOWER, "--param", "ids=1024", "--pairs", "8")
    assert (done.case["benchmark"], done.case["verdict"], done.case["unit"]) == ("BM_FindLast", "slower", "ns")


@pytest.mark.nightly
def test_hadoops_scheduler_in_two_releases_and_under_the_profiler(benchwhy, tmp_path):
    made, small = example("yarn-scheduler", tmp_path), ("--param", "requested=10")
    done = benchwhy(made, "compare", "--base-property", "hadoop.version=3.4.0", *small, "--pairs", "1")
    assert [(case["benchmark"], len(case["pairs"])) for case in done.report["cases"]] == [
        (operation, 1) for operation in ("scheduler-load", "refresh", "validate")
    ], done.out
    [profile] = benchwhy(made, "profile", *small).case["profiles"]
    assert codes(profile) == {"whole-jvm"}
    assert any("CapacityScheduler" in row["name"] for row in profile["rankings"]["total"])


def test_a_head_that_stops_printing_a_result_fails(benchwhy, command):
    command.edit({"bench.py": {"\\nget took 0.0020 s": ""}})
    done = benchwhy(command, "compare", "--param", "size=1", "--pairs", "2")
    assert {name: case["verdict"] for name, case in done.cases.items()} == {"put": "inconclusive", "get": "failed"}
    assert (done.status, codes(done.cases["get"])) == (4, set())


@pytest.mark.parametrize(("from_fork", "status"), [(1, 0), (3, 5)], ids=["at once", "after pairs that read slower"])
def test_a_program_that_fails_on_both_sides_says_so(benchwhy, command, from_fork, status):
    command.edit({"bench.py": {'size == "crash"': f"int(fork) >= {from_fork}"}})
    command.commit("Crash")
    command.edit({"bench.py": {"COST = 10": "COST = 11"}})
    done = benchwhy(command, "compare", "--param", "size=1", "--pairs", "3")
    cases = done.report["cases"]
    assert (done.status, {case["verdict"] for case in cases}) == (status, {"failed"})
    assert "failed on both sides" in done.out
    assert all("base-fails-too" in codes(case) for case in cases)


def test_every_case_of_a_program_gets_the_rounds_that_a_noisy_one_had_run(benchwhy, command):
    noisy = {
        "put took {COST}.00{fork} ms": "put took {1 + 99 * (int(fork) % 2 == (COST > 10))}.00 ms",
        "0.0020 s": "{COST}.00 s",
    }
    command.edit({"bench.py": noisy | {'size == "hang"': "1 / 200"}})
    command.commit("Take some time, and make the first case noisy")
    command.edit({"bench.py": {"COST = 10": "COST = 200"}})
    done = benchwhy(command, "compare", "--param", "size=1", "--budget", "5s")
    assert (done.status, done.cases["get"]["verdict"]) == (3, "slower")


def test_a_program_that_fails_on_the_base_alone_does_not_block(benchwhy, command):
    command.edit({"bench.py": {'size == "crash"': "False"}})
    done = benchwhy(command, "compare", "--param", "size=crash")
    assert (done.status, [case["verdict"] for case in done.report["cases"]]) == (0, ["added", "added"])
    assert "no such size" in done.report["cases"][0]["base_failure"]


def test_a_program_keeps_every_cpu_and_its_result_files_are_metrics(benchwhy, command):
    writes = "\nopen('seen.json', 'w').write('{\"cpus\": %d}' % len(os.sched_getaffinity(0)))\nCOST ="
    command.edit({"bench.py": {"\nCOST =": f"\ntime.sleep(0.1){writes}"}})
    command.edit({"benchwhy.toml": {"timeout = 3\n": "timeout = 3\n[metrics.cpus]\nfile = 'seen.json'\n"}})
    command.commit("Count CPUs")
    done = benchwhy(command, "compare", "--all", "--param", "size=1", "--benchmark", "put", "--pairs", "3")
    [cpus] = (each for each in done.case["comparisons"] if each["metric"] == "cpus")
    assert cpus["base_forks"] == cpus["forks"] == [len(os.sched_getaffinity(0))] * 3
