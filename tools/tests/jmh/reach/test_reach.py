"""Changes that arrive in many ways, in one project, and the reach that a dry run gives each benchmark."""

import json
import re
import shutil
import subprocess

import pytest

from benchwhy.system import jdk
from dev.scratch import Scratch
from tests.support import DATA
from tests.support.toolchains import installed_jdks, jdk_majors, need_programs

_SOURCES = "".join(file.read_text(encoding="utf-8") for file in (DATA / "reach").rglob("*.java"))
EXPECTED = {
    name: (kind, cause)
    for kind, cause, name in re.findall(r"// ([a-z-]+) ?(\S*)\n(?: *@State.*\n)? *public static class (\w+)", _SOURCES)
}
SIDES = ("--base", "main", "--head", "changed")


def _write_side(folder, side):
    shutil.copytree(DATA / "reach", folder, dirs_exist_ok=True)
    for file in (folder / file.relative_to(DATA / "reach") for file in (DATA / "reach").rglob("*") if file.is_file()):
        text = re.sub("«([^¦]*)¦([^»]*)»", rf"\{side + 1}", file.read_text(encoding="utf-8"))
        file.write_text(text, encoding="utf-8")
    subprocess.run(["c++", "-xc", "-shared", "-fPIC", "-o", "libwork.so", "work.c"], cwd=folder, check=True)


@pytest.fixture(scope="module")
def reach_project(tmp_path_factory):
    need_programs("c++")
    _write_side(seed := tmp_path_factory.mktemp("seed"), 0)
    project = Scratch.copy_of(seed, tmp_path_factory.mktemp("reach") / "my project")
    project.git("switch", "--quiet", "--create", "changed")
    _write_side(project.folder, 1)
    (project.folder / "data/inputs/second.csv").write_text("2\n")
    project.commit("Change everything")
    return project


def _planned(done):
    assert done.status == 0, done.out + done.err
    run = json.loads((done.folder / "plan.json").read_bytes())["run"]
    return {case["benchmark"].split(".")[-2]: case["reach"] for case in run["cases"]}, run


def _is_right(name, reach):
    kind, cause = EXPECTED[name]
    return reach["kind"] == kind and (not cause or any(cause in each for each in reach["by"]))


@pytest.fixture(scope="module")
def planned(reach_project, benchwhy):
    return _planned(benchwhy(reach_project, "compare", *SIDES, "--dry-run"))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_benchmark_has_its_reach(planned, name):
    assert _is_right(name, planned[0][name]), planned[0][name]


def test_every_benchmark_has_an_expected_reach(planned):
    assert planned[0].keys() == EXPECTED.keys()
    assert len(EXPECTED) > 50


def test_the_place_of_changed_code_is_recorded(planned):
    places = {"Direct": "measured-call", "Volatile": "measured-call", "OtherThread": "other-thread", "DataFile": None}
    places |= dict.fromkeys(("Trial", "Iteration", "Constructor", "Initialiser"), "set-up")
    assert {name: planned[0][name].get("where") for name in places} == places


def test_a_case_that_may_run_a_change_has_the_calls_that_lead_there(planned):
    assert planned[0]["RareClass"]["path"] == ["reach.Reached$RareClass.run", "reach.Reached$RareClass$Spill.size"]


def test_a_failed_trace_has_its_reason(planned):
    failures = [planned[0][name]["failure"] for name in ("Throws", "Exits")]
    assert failures == ["java.lang.IllegalStateException: no licence", "exit status 0"]


def test_the_changed_methods_that_no_benchmark_runs_are_listed(reach_project, benchwhy, planned):  # noqa: ARG001
    done = benchwhy(reach_project, "compare", *SIDES, "--dry-run", "--benchmark", "Spared|Direct")
    unreached = _planned(done)[1]["unreached_changes"]
    assert {"reach.Spared.unused", "reach.Spared.added", "reach.Spared$Choice$Edited.getAsInt"} <= set(unreached)
    assert "reach.Spared.size" in unreached  # Changed code calls List.size.
    assert not [name for name in unreached if "Direct" in name or "apache" in name or "Moved" in name]
    assert "Tracing" not in done.err
    assert "Cases to measure: 1 of 6." in done.out


def test_a_parameter_chooses_what_is_reached(reach_project, benchwhy):
    done = benchwhy(
        reach_project, "compare", *SIDES, "--dry-run", "--benchmark", "Choice", "--param", "kind=plain,edited"
    )
    assert [case["reach"]["kind"] for case in _planned(done)[1]["cases"]] == ["none", "runs"]


@pytest.mark.parametrize("major", sorted({*jdk_majors()[:1], *jdk_majors()[-1:]}))
def test_the_oldest_and_the_newest_jdk_are_traced(reach_project, benchwhy, major):
    jdks = ("--java", installed_jdks()[major].home, "--build-java", jdk.find().home)
    some = "Rare|Resource|DataFile|Introspection|OptionalClass|Proxied|Spared"
    reaches, _ = _planned(benchwhy(reach_project, "compare", *SIDES, *jdks, "--dry-run", "--benchmark", some))
    assert {name: reach for name, reach in reaches.items() if not _is_right(name, reach)} == {}
