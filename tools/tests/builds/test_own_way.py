"""Maven projects that start JMH, ship their classes or run their builds in a way of their own."""

import pytest

from tests.support import projects
from tests.support.projects import BRIEF, SLOWER, is_tripled
from tests.support.toolchains import installed_jdks, need


def facts(report):
    return {(each["code"], *each["facts"].values()) for each in report["warnings"]}


def test_a_build_runs_only_what_the_benchmarks_need_and_they_get_the_flags_of_its_plugin(benchwhy, tmp_path):
    """The library and then the agent, which only a flag names, triple the cost."""
    need(11 in installed_jdks(), "JDK 11")
    project = projects.make("own-way", tmp_path / "my project")
    project.git("update-ref", "refs/remotes/origin/main", "main")
    done = benchwhy(project, "compare", *SLOWER, *BRIEF)
    assert is_tripled(done)
    assert done.case["mode"] == "avgt"
    assert facts(done.report) == {
        ("project-flags", "exec-maven-plugin", "-javaagent:../agent/target/agent-1-SNAPSHOT.jar"),
        ("project-options", "exec-maven-plugin", "-bm avgt"),
        ("flags-left-out", "exec-maven-plugin", "-XX:+NoSuchFlag"),
    }
    project.edit({"Agent.java": {'"1"': '"3"'}})
    assert is_tripled(benchwhy(project, "compare", "--base", "main", *BRIEF))


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    return projects.make("launchers", tmp_path_factory.mktemp("launchers") / "my project")


def test_launchers_are_asked_where_that_is_safe_and_named_where_it_is_not(benchwhy, launched, tmp_path):
    (precious := tmp_path / "precious").touch()
    done = benchwhy(launched, "run", "--forks", "1", *BRIEF[2:], env={"PRECIOUS": str(precious)})
    cases = {case["benchmark"].split(".")[-2]: case for case in done.report["cases"]}
    flags = {
        name: [flag for flag in case["jvm_flags"] if flag.startswith(("-D", "-ea"))] for name, case in cases.items()
    }
    assert flags == {
        "ByMain": ["-Dfrom=surefire", "-Dfrom=main"],
        "ByMethod": ["-Dfrom=ByMethod"],
        "Careless": ["-Dfrom=surefire"],
        "MixBenchmark": ["-Dfrom=surefire"],
    }
    assert (cases["ByMain"]["mode"], cases["ByMain"]["params"]) == ("avgt", {"size": "7"})
    assert precious.exists()
    settings = '["-jvmArgs", "-Xmx99m", "-t", "…"]'
    assert ("launcher-not-followed", "org.example.mix.bench.Careless", settings) in facts(done.report)


def test_a_change_to_a_versioned_class_reaches_the_benchmarks_of_its_own_module(benchwhy, launched):
    launched.branch("versioned", {"src/main/java17/org/example/mix/Release.java": {"return 2": "return 3"}})
    done = benchwhy(launched, "compare", "--base", "main", "--head", "versioned", "--benchmark", "ByMain", *BRIEF)
    assert done.case["reached_by"] == ["org.example.mix.Release.weight"]
