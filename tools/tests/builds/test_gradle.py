"""Gradle builds that generate, ship and start their benchmarks in their own way."""

import os
from pathlib import Path

import pytest

from benchwhy.builds.gradle import toolchains
from benchwhy.builds.gradle.answers import Answer, Command
from benchwhy.jvm import classpath
from tests.support import projects, shipped
from tests.support.shipped import ONCE, append, scored
from tests.support.tiers import one_in_ci
from tests.support.toolchains import installed_jdks, need, need_programs, with_gradle

_LIST = toolchains.PROPERTY
_APPLICATION = """
apply plugin: 'application'
application {
    mainClass = 'org.openjdk.jmh.Main'
    applicationDefaultJvmArgs = ['-Dmix.times=2']
}
run.args '-tu', 'ms'
compileJava.options.compilerArgs << '-proc:none'
dependencies { implementation 'org.openjdk.jmh:jmh-core:1.37' }
"""
_SPOTLESS = """
buildscript {
    repositories { mavenCentral() }
    dependencies { classpath 'com.diffplug.spotless:spotless-plugin-gradle:7.0.2' }
}
apply plugin: 'com.diffplug.spotless'
spotless.java { replace 'Spoil the code', 'return state;', 'return stale;' }
compileJava.dependsOn spotlessApply
"""


def with_version(major):
    """Return the variables that choose a Gradle. The newest is the one on PATH."""
    need_programs("gradle")
    return {} if major == "newest" else {"PATH": with_gradle(major)}


@pytest.fixture(scope="module", params=one_in_ci("newest", 6, 7))
def own_way(request, benchwhy, tmp_path_factory):
    """The run of a build that fails if it measures, reports or formats."""
    project = shipped.make("gradle-own-way", tmp_path_factory.mktemp("gradle") / "my project", "src/java9/java")
    return benchwhy(project, "run", *ONCE, env=with_version(request.param))


def test_a_build_with_its_own_generator_runs_no_benchmark_or_formatter(own_way):
    assert own_way.status == 0, own_way.err


def test_a_java_exec_task_gives_its_flags_options_and_variables(own_way):
    case = own_way.cases["MixBenchmark.mix"]
    flags = {"-Dmix.label=two words", "-Xmx200m", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dmix.second=2"}
    assert flags <= set(case["jvm_flags"])
    assert [flag for flag in case["jvm_flags"] if flag.startswith(("-Djava.", "-Duser.", "-Dorg.gradle."))] == []
    assert (case["mode"], case["params"]) == ("avgt", {"salt": "5"})
    assert "Shipped.variable" in scored(own_way)


def test_benchmarks_get_their_own_versioned_classes_and_the_jars_that_only_flags_name(own_way):
    assert {"Shipped.versioned", "Shipped.agents"} <= scored(own_way)


@pytest.mark.nightly
def test_a_change_to_an_agent_or_a_versioned_class_reaches_only_its_benchmarks(benchwhy, tmp_path):
    project = shipped.make("gradle-own-way", tmp_path / "project", "src/java9/java")
    agent = {"agent/src/main/java/org/example/mix/Agent.java": {"started": "begun"}}
    project.edit(agent | {"src/java9/java/org/example/mix/Release.java": {"true": "Math.abs(1) > 0"}})
    done = benchwhy(project, "compare", "--base", "main", *projects.BRIEF, env=with_version("newest"))
    reached = {name for name, case in done.cases.items() if case["verdict"] != "not-reached"}
    assert reached == {"Shipped.agents", "Shipped.versioned"}, done.out


@pytest.mark.nightly
@pytest.mark.parametrize("major", ["newest", 6])
def test_the_application_plugins_flags_and_a_compiler_that_runs_no_processor(benchwhy, tmp_path, major):
    project = projects.make("gradle-beside", tmp_path / "project")
    append(project, "bench/build.gradle", _APPLICATION)
    done = benchwhy(project, "run", *ONCE, env=with_version(major))
    assert (done.status, done.case["unit"]) == (0, "ops/ms")
    assert done.case["jvm_flags"].count("-Dmix.times=2") == 1


@pytest.mark.nightly
def test_a_siblings_shadow_jar_replaces_its_plain_jar_and_spotless_does_not_run(benchwhy, tmp_path):
    project = projects.make("gradle-shadow", tmp_path / "project")
    shadow = "apply plugin: 'com.gradleup.shadow'\nshadowJar { archiveClassifier = ''; from '../bench/seed.txt' }"
    (project.folder / "lib/build.gradle").write_text(_SPOTLESS + shadow)
    done = benchwhy(project, "build", env=with_version("newest"))
    assert done.status == 0, done.err
    [library] = [Path(entry) for entry in done.out.strip().split(os.pathsep) if entry.endswith("/lib.jar")]
    assert classpath.holds([library], "seed.txt", "org/example/mix/Mixer.class")


@pytest.mark.nightly
@pytest.mark.parametrize("major", ["newest", 7])
def test_gradle_finds_a_toolchain_that_only_benchwhy_knows_and_one_that_only_the_user_lists(benchwhy, tmp_path, major):
    need({8, 11} <= installed_jdks().keys(), "JDK 8 or 11")
    project = projects.make("gradle-shadow", tmp_path / "project")
    (project.folder / "build.gradle").write_text(
        "subprojects { apply plugin: 'java'; repositories { mavenCentral() } }\n"
        "project(':bench').dependencies { implementation project(':lib'), 'org.openjdk.jmh:jmh-core:1.37' }\n"
        "[lib: 8, bench: 11].each { name, major ->\n"
        "    project(name).java.toolchain.languageVersion = JavaLanguageVersion.of(major)\n"
        "}"
    )
    switches = "".join(f"org.gradle.java.installations.auto-{name}=false\n" for name in ("detect", "download"))
    (project.folder / "gradle.properties").write_text(f"{switches}{_LIST}={installed_jdks()[11].home}")
    done = benchwhy(project, "build", env=with_version(major) | {"JAVA_HOME_11": ""})
    entries = [Path(entry) for entry in done.out.strip().split(os.pathsep) if "/tree/" in entry]
    assert classpath.class_versions(entries) == {(8, False), (11, False)}, done.err


def test_the_users_lists_of_jdks_come_before_benchwhys(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/gradle.properties").write_text(f"#{_LIST}=/old\n{_LIST} = /my\\ jdk, \\\n  /second\n")
    (tmp_path / "gradle.properties").write_text(f"{_LIST}.other=/no\n{_LIST}:/project,/found\n")
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GRADLE_OPTS", f"-Xmx1g -D{_LIST}=/option")
    paths = "/given,/option,/my jdk,/second,/project,/found,/also"
    options = toolchains.options(tmp_path, {_LIST: "/given"}, [Path("/found"), Path("/also")])
    assert options == [f"-D{_LIST}={paths}", f"-P{_LIST}={paths}"]


def test_several_tasks_that_start_jmh_give_what_they_agree_on(tmp_path):
    def command(name, main):
        arguments = ["-bm", "avgt", "-p", f"codec={name}"]
        flags = ["--add-opens", f"java.base/{name}=ALL-UNNAMED", "-Xmx1g"]
        return Command(f":{name}", flags, main, arguments, {"SHARED": "1", "CODEC": name}, str(tmp_path / name))

    (tmp_path / "fast").mkdir()
    commands = [command("fast", "org.openjdk.jmh.Main"), command("slow", "")]
    output = Answer("bench", [], [], str(tmp_path), commands=commands).output(tmp_path)
    assert (output.flags, output.options, output.env) == ({"inherited": ["-Xmx1g"]}, ["-bm", "avgt"], {"SHARED": "1"})
    assert (output.origin, output.workdir) == (":fast, :slow", tmp_path)


@pytest.mark.parametrize(("folder", "expected"), [("tree/data", "tree/data"), ("tree/missing", "tree"), (".", "tree")])
def test_a_tasks_working_folder_counts_if_it_is_in_the_build(tmp_path, folder, expected):
    (tmp_path / "tree/data").mkdir(parents=True)
    command = Command(":jmh", [], "example.Launcher", ["-bm", "avgt"], {}, str(tmp_path / folder))
    output = Answer("bench", [], [], str(tmp_path / "tree"), commands=[command]).output(tmp_path / "tree")
    assert (output.workdir, output.options) == (tmp_path / expected, [])
