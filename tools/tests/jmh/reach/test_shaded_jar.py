"""Changes to a project that runs from one jar: those that reach it by its entries, harmless ones, and hidden ones."""

import json

import pytest

from dev.scratch import Scratch
from tests.support import DATA
from tests.support.projects import codes

SCANNERS = {"Listed": "may-run", "Mounted": "may-run"}


@pytest.fixture(scope="module")
def shaded(tmp_path_factory):
    return Scratch.copy_of(DATA / "shaded", tmp_path_factory.mktemp("shaded") / "my project")


def sides(project, name, edits):
    return "--base", "main", "--head", project.branch(name, edits)


def plan_of(done):
    assert done.status == 0, done.out + done.err
    return json.loads((done.folder / "plan.json").read_bytes())


def reached(done):
    kinds = {case["benchmark"].split(".")[-2]: case["reach"]["kind"] for case in plan_of(done)["run"]["cases"]}
    return {name: kind for name, kind in kinds.items() if kind != "none"}


def test_entries_reach_the_cases_that_read_them_and_those_that_scan_the_jar(benchwhy, shaded):
    edits = {"second.rule": {"allow": "deny"}, "**/9/depth.cfg": {"1": "2"}}
    done = benchwhy(shaded, "compare", *sides(shaded, "entries", edits), "--dry-run")
    assert reached(done) == {"Included": "runs", "Versioned": "runs", **SCANNERS}


def test_a_new_class_reaches_only_the_cases_that_scan_the_jar(benchwhy, shaded):
    edits = {"Kernels.java": {"final class Kernels {": "class Plugin { }\nfinal class Kernels {"}}
    assert reached(benchwhy(shaded, "compare", *sides(shaded, "plugin", edits), "--dry-run")) == SCANNERS


def test_a_version_a_unit_test_and_a_dockerfile_reach_nothing_and_leave_a_worker_for_spot_checks(benchwhy, shaded):
    edits = {"pom.xml": {"1-SNAPSHOT": "2"}, "KernelTest.java": {"1": "2"}, "Dockerfile": {"scratch": "debian"}}
    done = benchwhy(shaded, "compare", *sides(shaded, "harmless", edits), "--dry-run")
    plan = plan_of(done)
    assert (reached(done), plan["workers"], plan["run"]["change_coverage"]["methods"]) == ({}, 1, [])


def test_compiler_hints_count_as_flags(benchwhy, shaded):
    edits = {".hotspot_compiler": {"quiet": "quiet\nexclude shaded/Kernels$Tuned.run"}}
    done = benchwhy(shaded, "compare", *sides(shaded, "hints", edits), "--dry-run")
    assert list(reached(done).values()) == ["everything"] * 5


def test_a_spot_check_finds_what_the_trace_missed_and_drops_that_trace(benchwhy, shaded, tmp_path):
    edits = {"Kernels.java": {"consumeCPU(10)": "consumeCPU(2000)", "return 1;": "return 2;"}}
    flags = ("--benchmark", "Hidden", "--traces", tmp_path)
    done = benchwhy(
        shaded, "compare", *sides(shaded, "hidden", edits), *flags, "--", "-wi", "1", "-i", "1", "-w", "1", "-r", "1"
    )
    assert (done.status, done.case["verdict"], done.case["reach"]) == (3, "slower", {"kind": "looks-different"})
    assert (done.report["spot_checks"], list(tmp_path.rglob("*.trace"))) == (1, [])
    assert "1 of 1 skipped cases had a brief spot check" in done.out
    assert "Kernels.unused (src/main/java/shaded/Kernels.java:15): a benchmark could come to it" in done.out


def test_a_comment_is_no_difference_so_only_what_the_settings_name_is_measured(benchwhy, shaded, tmp_path):
    flags = (
        *sides(shaded, "comment", {"Kernels.java": {"final class Kernels": "// Two.\nfinal class Kernels"}}),
        "--dry-run",
    )
    done = benchwhy(shaded, "compare", *flags)
    assert (reached(done), plan_of(done)["workers"], "Tracing" in done.err) == ({}, 0, False)
    settings = tmp_path / "benchwhy.toml"
    settings.write_text(f'project = "{shaded.folder}"\nalways = ["Hidden"]')
    assert reached(benchwhy(tmp_path, "compare", *flags)) == {"Hidden": "always"}
    settings.write_text(f'project = "{shaded.folder}"\nalways = ["Hiden"]')
    refused = benchwhy(tmp_path, "compare", *flags)
    assert (refused.status, "`always` names 'Hiden'" in refused.err) == (2, True)


def test_an_edit_of_the_build_is_spot_checked_even_if_no_difference_shows(benchwhy, shaded):
    done = benchwhy(shaded, "compare", *sides(shaded, "build", {"pom.xml": {"</project>": " </project>"}}), "--dry-run")
    assert (reached(done), plan_of(done)["workers"]) == ({}, 1)


def test_a_change_to_documents_needs_no_build_in_a_run_a_plan_or_its_shards(benchwhy, shaded, tmp_path):
    flags = sides(shaded, "notes", {"NOTES.md": {"Notes": "More notes"}})
    whole = benchwhy(shaded, "compare", *flags)
    plan = benchwhy(shaded, "compare", *flags, "--dry-run")
    shard = benchwhy(shaded, "compare", *flags, "--plan", plan.folder, "--shard", "1/1")
    merged = benchwhy(shaded, "report", "--plan", plan.folder, "--input", shard.folder, output=tmp_path / "merged")
    for done in (whole, shard, merged):
        assert (done.status, codes(done.report), "uild" in done.err) == (0, {"only-documents"}, False), done.err
    assert plan_of(plan)["workers"] == 0


def test_a_document_that_code_names_is_built_and_traced(benchwhy, shaded):
    done = benchwhy(shaded, "compare", *sides(shaded, "words", {"WORDS.md": {"Words": "More"}}), "--dry-run")
    assert len(plan_of(done)["run"]["cases"]) == 5
