"""Causes that a method's own cost does not show, with real JVMs: callers, libraries, the JIT and instability."""

import pytest

from dev.benchmark import hard_plants
from dev.benchmark.lab import Lab
from tests.support.toolchains import installed_jdks, jdk_majors

pytestmark = pytest.mark.live

BRIEF = ("--warmup", "1.5", "--measure", "0.6")
PLANTS = {plant.name: plant for plant in hard_plants.ALL}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("lab"))


def explain(lab, name, *flags):
    plant = PLANTS[name]
    flags = (*plant.flags, *flags, "--schedule", "lockstep", *BRIEF)
    outcome = lab.run("explain", lab.plant(name, plant.edits), f"OrdersBenchmark.{plant.benchmark}", *flags)
    suspect = outcome.case["suspects"][0]
    assert suspect["method"].endswith(f".{plant.method}"), outcome.case["suspects"]
    return outcome, suspect


def test_a_caller_that_does_more_is_named_with_its_calls_and_its_diff(lab, visit):
    outcome, suspect = explain(lab, "twice-the-calls", "--lang", "zh")
    callee = suspect["callees"][0]
    assert callee["method"].endswith(".isSeparator")
    assert (callee["base_calls"], callee["head_calls"]) == pytest.approx((16 * 28, 16 * 55), rel=0.02)
    page = visit(outcome.folder / "report.html")
    assert "at < line.length(); at++" in page.inner_text(".diff .plus")
    assert "isSeparator(line, at)" in page.inner_text(".diff .hot")
    assert "Orders.split" in page.text_content("svg.flame")
    assert "```diff\n" in (outcome.folder / "report.md").read_text(encoding="utf-8")


def test_a_method_that_grew_past_the_inlining_limit(lab):
    _, suspect = explain(lab, "result-allocated")
    decisions = {decision["kind"]: decision for decision in suspect["jit"]}
    inlining = decisions["inlining"]
    assert (inlining["reason"], inlining["limit"], inlining["base_forks"]) == ("hot method too big", 325, 0)
    assert inlining["base_bytes"] < 325 < inlining["head_bytes"]
    assert decisions["escape"]["allocated"] == pytest.approx(256 * 32, rel=0.1)


@pytest.mark.nightly
def test_an_upgraded_library_is_named_with_both_versions(lab):
    _, suspect = explain(lab, "library-upgrade")
    assert suspect["dependency"] == {"artifact": "org.apache.commons:commons-lang3", "base": "3.14.0", "head": "3.17.0"}


def test_the_site_of_a_leak(lab):
    outcome, suspect = explain(lab, "leak")
    assert outcome.case["explanation"]["metric"] == "retained"
    assert 2 < suspect["amount"]["estimate"] < 8


@pytest.mark.nightly
def test_a_tail_is_put_down_to_the_slow_calls_and_not_to_the_mean(lab):
    pause = "if (batches % 40 == 0) java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);"
    edits = {"part < 16": "part < 640", "private long flush() {": f"private long flush() {{ {pause}"}
    flags = ("--metric", "p0.99", "--schedule", "together", "--warmup", "1.5", "--measure", "1")
    case = lab.run("explain", lab.plant("pause", {"Orders.java": edits}), "OrdersBenchmark.latency", *flags).case
    assert (case["suspects"][0]["method"].rpartition(".")[2], case["suspects"][0]["cause"]) == ("flush", "wait")


@pytest.mark.parametrize("major", [major for major in jdk_majors() if 8 <= major <= 25])
def test_one_refs_decisions_on_every_jdk(lab, major):
    plants = [PLANTS[name] for name in ("result-allocated", "third-target")]
    head = lab.plant("both", {"Orders.java": plants[0].replacements | plants[1].replacements})
    jar = ("--jar", lab.build(head), "--java", installed_jdks()[major].home)
    [profile] = lab.run_on("profile", "OrdersBenchmark.price", *jar, "--mode", "jit", *BRIEF).case["profiles"]
    reasons = {(each["kind"], each["method"].rpartition(".")[2]): each["reason"] for each in profile["jit"]}
    assert reasons["inlining", "read"] == "hot method too big"
    assert reasons["megamorphic", "apply"] == ("" if major == 8 else "virtual call")
    assert ("no-virtual-reason" in str(profile.get("warnings"))) == (major == 8)


def test_forks_at_two_speeds(lab, visit):
    outcome = lab.run_on("explain", "UnstableBenchmark.lookUp", "--ref", "main", "--warmup", "0.7", "--measure", "0.4")
    found = outcome.case["instability"]
    assert found["forks"]["suspects"][0]["method"].endswith("Table.find")
    assert "Table.find" in visit(outcome.folder / "report.html").inner_text(".lead")


@pytest.mark.nightly
def test_slow_moments_that_wait_for_a_lock(lab):
    outcome = lab.run_on("explain", "UnstableBenchmark.write", "--ref", "main", "--forks", "4", "--warmup", "1")
    suspect = outcome.case["instability"]["moments"]["suspects"][0]
    assert (suspect["method"].rpartition("Benchmark.")[2], suspect["cause"]) == ("Journal.append", "lock")
