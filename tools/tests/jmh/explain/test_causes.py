"""Causes that a method's own cost does not show: callers, libraries, the JIT and instability.

Each test replays a stored recording, and runs nightly on real JVMs too. dev/recordings/ has the scenarios.
"""

import lzma
import re
from pathlib import Path

import msgspec
import pytest

from benchwhy.model.findings import Explanation, Instability
from benchwhy.profiler import recording
from benchwhy.system.jdk import Jdk
from dev.benchmark.lab import Lab
from dev.recordings import stored
from dev.recordings.scenarios import JDKS, SCENARIOS
from tests.support import synthetic
from tests.support.reports import published
from tests.support.tiers import nightly
from tests.support.toolchains import installed_jdks, need


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("lab"))


def replay(name):
    """Return a recording's result under the fields that a case has for it in report.json."""
    result = stored.load(name).replay()
    fields = msgspec.to_builtins(result)
    if isinstance(result, Explanation):
        return {"explanation": fields, "suspects": fields["suspects"]}
    return {"instability": fields} if isinstance(result, Instability) else {"profiles": [fields]}


@pytest.fixture(params=["replayed", nightly("live")])
def case_of(request):
    """Returns the explained case of a scenario."""
    if request.param == "replayed":
        return replay

    def case_of_run(name):
        if name.startswith("jdk-"):
            need(int(name.removeprefix("jdk-")) in installed_jdks(), name)
        lab = request.getfixturevalue("lab")
        scenario = SCENARIOS[name]
        return lab.run_on(scenario.task, scenario.benchmark, *scenario.arguments(lab)).case

    return case_of_run


def first_suspect(found, method):
    suspect = found["suspects"][0]
    assert suspect["method"].endswith(f".{method}"), found["suspects"]
    return suspect


def test_a_caller_that_does_more_is_named_with_its_calls_and_its_diff(case_of):
    suspect = first_suspect(case_of("twice-the-calls"), "Orders.split")
    callee = suspect["callees"][0]
    assert callee["method"].endswith(".isSeparator")
    assert (callee["base_calls"], callee["head_calls"]) == pytest.approx((16 * 28, 16 * 55), rel=0.02)
    assert (suspect["file"], suspect["touched"]) == ("core/src/main/java/dev/benchwhy/sample/Orders.java", True)
    [added] = (line for line in suspect["lines"] if "base_number" not in line)
    assert "at < line.length(); at++" in added["text"]


def test_the_reports_show_a_callers_diff(tmp_path, visit):
    case = synthetic.case("Orders.parse", synthetic.around(0.3), explanation=stored.load("twice-the-calls").replay())
    published(synthetic.run(case), tmp_path, "zh")
    page = visit(tmp_path / "report.html")
    assert "at < line.length(); at++" in page.inner_text(".diff .plus")
    assert "isSeparator(line, at)" in page.inner_text(".diff .hot")
    assert "```diff\n" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_a_method_that_grew_past_the_inlining_limit(case_of):
    suspect = first_suspect(case_of("result-allocated"), "Orders.read")
    decisions = {decision["kind"]: decision for decision in suspect["jit"]}
    inlining = decisions["inlining"]
    assert (inlining["reason"], inlining["limit"], inlining["base_forks"]) == ("hot method too big", 325, 0)
    assert inlining["base_bytes"] < 325 < inlining["head_bytes"]
    assert decisions["escape"]["allocated"] == pytest.approx(256 * 32, rel=0.1)


def test_an_upgraded_library_is_named_with_both_versions(case_of):
    suspect = case_of("library-upgrade")["suspects"][0]
    # Several of its methods share the added time, and the machine decides which has most.
    assert suspect["method"].startswith("org.apache.commons.lang3.")
    assert suspect["dependency"] == {"artifact": "org.apache.commons:commons-lang3", "base": "3.14.0", "head": "3.17.0"}


def test_the_site_of_a_leak(case_of):
    case = case_of("leak")
    assert case["explanation"]["metric"] == "retained"
    assert 2 < first_suspect(case, "Orders.record")["amount"]["estimate"] < 8


def test_a_tail_is_put_down_to_the_slow_calls_and_not_to_the_mean(case_of):
    assert first_suspect(case_of("tail"), "Orders.flush")["cause"] == "wait"


@pytest.mark.parametrize("major", JDKS)
def test_one_refs_decisions_on_every_jdk(case_of, major):
    [profile] = case_of(f"jdk-{major}")["profiles"]
    reasons = {(each["kind"], each["method"].rpartition(".")[2]): each["reason"] for each in profile["jit"]}
    assert reasons["inlining", "read"] == "hot method too big"
    assert reasons["megamorphic", "apply"] == ("" if major == 8 else "virtual call")


@pytest.mark.parametrize("major", JDKS)
def test_only_jdk_8_is_said_to_give_no_reason_for_a_virtual_call(major):
    warnings = recording.blind_spots(Jdk(Path("nowhere"), "1.8.0" if major == 8 else str(major)))
    assert ("no-virtual-reason" in {warning.code for warning in warnings}) == (major == 8)


def test_forks_at_two_speeds(case_of):
    first_suspect(case_of("two-speeds")["instability"]["forks"], "Table.find")


def test_the_page_leads_with_the_method_behind_two_speeds(tmp_path, visit):
    found = stored.load("two-speeds").replay()
    run = synthetic.run(synthetic.case_with("a.Unstable.lookUp", {}, "avgt", [0], instability=found), kind="explain")
    del run.sides[1]
    published(run, tmp_path)
    assert "Table.find" in visit(tmp_path / "report.html").inner_text(".lead")


def test_slow_moments_that_wait_for_a_lock(case_of):
    assert first_suspect(case_of("slow-moments")["instability"]["moments"], "Journal.append")["cause"] == "lock"


def test_each_scenario_has_a_recording_with_no_path_of_the_machine_that_made_it():
    files = {file.name.partition(".")[0]: file for file in stored.FOLDER.iterdir()}
    assert files.keys() == SCENARIOS.keys()
    for name, file in files.items():
        assert not re.findall(rb"/(?:tmp|home|root|usr|opt|Users|var|lib)/.{20}", lzma.decompress(file.read_bytes())), (
            name
        )
