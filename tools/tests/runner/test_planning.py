"""What a comparison measures: the reached cases, within its budget, and from a stored plan."""

import json
import shutil

import pytest

from benchwhy.analysis import false_alarms
from benchwhy.store import run_store
from tests.support import projects
from tests.support.projects import BRIEF, SLOWER, codes
from tests.support.toolchains import need_programs

TWO = ("--benchmark", "Plain.both|PartitionBenchmark")


def verdicts(done):
    return {name: case["verdict"] for name, case in done.cases.items()}


def test_only_the_reached_case_is_measured_and_has_the_whole_error_rate(benchwhy, project, tmp_path):
    traces = ("--traces", tmp_path / "traces")
    assert benchwhy(project, "trace", "--ref", "main", *TWO, *traces).out == "2 of 2 cases have a trace.\n"
    done = benchwhy(project, "compare", *SLOWER, *TWO, *traces, *BRIEF)
    spared, reached = done.cases["PartitionBenchmark.route"], done.cases["Unusual.Plain.both"]
    assert "Tracing" not in done.err
    assert (spared["verdict"], "score" in spared, spared["reach"]) == ("not-reached", False, {"kind": "none"})
    assert (reached["reach"]["kind"], len(reached["pairs"])) == ("runs", 1)
    assert "dev.benchwhy.sample.bench.Work.<clinit>" in reached["reach"]["by"]
    assert false_alarms.sharing_cases(run_store.load(done.folder)) == 1
    assert "1 not reached" in done.out


def test_shards_follow_one_plan_without_building_or_tracing(benchwhy, project, tmp_path):
    flags, env = (*SLOWER, *TWO, *BRIEF), {"BENCHWHY_CACHE": str(tmp_path / "cache")}
    plan = benchwhy(project, "compare", *flags, "--dry-run", env=env).folder
    assert json.loads((plan / "plan.json").read_bytes())["cases_to_measure"] == 1
    shutil.rmtree(tmp_path / "cache")
    for shard in (1, 2):
        output = tmp_path / f"all/{shard}"
        done = benchwhy(project, "compare", *flags, "--plan", plan, "--shard", f"{shard}/2", output=output, env=env)
        assert (done.status, len(done.report["cases"])) == (5 if shard == 1 else 0, 1), done.err
        assert not {"Building", "Tracing"} & set(done.err.split())
    merged = benchwhy(project, "report", "--input", tmp_path / "all", output=tmp_path / "merged")
    assert verdicts(merged) == {"PartitionBenchmark.route": "not-reached", "Unusual.Plain.both": "inconclusive"}
    assert merged.cases["Unusual.Plain.both"]["pairs"][0] > 0
    other = benchwhy(project, "compare", "--base", "slower", "--head", "main", *TWO, *BRIEF, "--plan", plan, env=env)
    assert (other.status, "these differ: code" in other.err) == (2, True)


@pytest.mark.nightly
def test_cases_that_do_not_fit_are_screened_and_not_measured(benchwhy, project):
    sizes = ",".join(map(str, range(1, 41)))
    flags = ("--all", "--benchmark", "Insert.job", "--param", f"size={sizes}", "--budget", "20s")
    done = benchwhy(project, "compare", *SLOWER, *flags)
    without_pairs = [case["verdict"] for case in done.report["cases"] if not case.get("pairs")]
    assert (done.status, done.report["finished"]) == (5, True)
    assert set(without_pairs) == {"not-measured"}
    assert f"{len(without_pairs)} not measured" in done.out
    assert "The budget ended" in done.out
    assert "is screened" in done.err


def test_the_budget_ends_a_program_in_the_middle(benchwhy, command):
    command.edit({"benchwhy.toml": {"timeout = 3": "timeout = 50"}})
    done = benchwhy(command, "compare", *SLOWER, "--param", "size=hang,1", "--budget", "1s", "--strict")
    assert (done.status, [case["verdict"] for case in done.report["cases"]]) == (5, ["not-measured"] * 2)


def test_programs_are_not_run_for_a_change_to_a_document(benchwhy, command, tmp_path):
    (command.folder / "README.md").write_text("A word\n")
    settings = (command.folder / "benchwhy.toml").read_text()
    (tmp_path / "benchwhy.toml").write_text(f'project = "{command.folder}"\n{settings}[suites.pr.thresholds]\nput = 5')
    done = benchwhy(tmp_path, "compare", "--base", "main", "--suite", "pr", "--benchmark", "put")
    assert (done.status, [case["verdict"] for case in done.report["cases"]]) == (0, ["not-reached"] * 2)
    assert not (tmp_path / "diary").exists()
    assert "Cases to measure: 2 of 2." in benchwhy(command, "compare", *SLOWER, "--dry-run").out


def test_a_go_package_is_reached_by_the_packages_that_it_imports(benchwhy, repository):
    need_programs("go")
    benchmark = 'package {0}\nimport ("testing"; {1})\n'
    benchmark += "func BenchmarkRun(b *testing.B) {{ for i := 0; i < b.N; i++ {{ {2} }} }}\n"
    files = {
        "go.mod": "module example.org/m\ngo 1.19\n",
        "core/core.go": "package core\nfunc Work() int { return 1 }\n",
        "user/user_test.go": benchmark.format("user", '"example.org/m/core"', "core.Work()"),
        "other/other_test.go": benchmark.format("other", '"strconv"', "strconv.Itoa(i)"),
        "benchwhy.toml": '[harness]\nkind = "go"\n',
    }
    for name, text in files.items():
        (repository.folder / name).parent.mkdir(exist_ok=True)
        (repository.folder / name).write_text(text)
    repository.commit("Add packages")
    repository.edit({"core.go": {"return 1": "return 2"}})
    cases = benchwhy(repository, "compare", "--base", "main", "--pairs", "1").report["cases"]
    assert {case["benchmark"].split("/")[-1].split(".")[0]: case["reach"].get("by") for case in cases} == {
        "user": ["core/core.go"],
        "other": None,
    }
    repository.edit({"user_test.go": {"BenchmarkRun": "BenchmarkRenamed"}})
    renamed = benchwhy(repository, "compare", "--base", "main")
    assert (renamed.status, len(renamed.report["unexamined_changes"])) == (5, 1)
    repository.edit({"core.go": {"return 2": "return 1"}})
    assert benchwhy(repository, "compare", "--base", "main").status == 0


@pytest.mark.nightly
def test_without_asm_every_case_counts_as_reached(benchwhy, tmp_path):
    made, env = projects.make("profile", tmp_path / "project"), {"BENCHWHY_CACHE": str(tmp_path / "cache")}
    assert benchwhy(made, "compare", *SLOWER, "--dry-run", env=env).status == 0
    [entry] = (folder for folder in (tmp_path / "cache/bytecode").iterdir() if folder.is_dir())
    (entry / "seal.json").write_text("{}")
    (entry / "ClassFacts.class").unlink()
    done = benchwhy(made, "compare", *SLOWER, *BRIEF, env=env)
    assert (codes(done.report), done.case["reach"]) == ({"not-traced"}, {"kind": "untraced"})
    assert projects.is_tripled(done)
