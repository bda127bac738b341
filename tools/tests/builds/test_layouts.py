"""Each kind of project, with its real build tool and no settings."""

import os
from pathlib import Path

import psutil
import pytest

from benchwhy.builds.maven import local_repository
from benchwhy.system import jdk
from dev.scratch import Scratch
from tests.support import projects
from tests.support.projects import BRIEF, SLOWER, codes, is_tripled
from tests.support.tiers import one_in_ci
from tests.support.toolchains import installed_jdks, need, need_programs, with_gradle, with_maven


@pytest.fixture
def gradle():
    need_programs("gradle")


@pytest.fixture(scope="module")
def among_tests(tmp_path_factory):
    return projects.make("test-sources", tmp_path_factory.mktemp("layout") / "my project", "java/mix")


def test_an_old_jmh_among_the_tests_of_a_project_in_a_subfolder(benchwhy, among_tests):
    done = benchwhy(among_tests.folder / "java/mix", "compare", *SLOWER, "--benchmark", "MixBenchmark.mix", *BRIEF)
    assert is_tripled(done)
    assert [side["jmh"] for side in done.report["sides"]] == ["1.17.5", "1.17.5"]


def test_init_can_name_a_module_and_overwrites_nothing(benchwhy, among_tests, tmp_path):
    among_tests.git("clone", "--quiet", ".", tmp_path / "clone")
    project = tmp_path / "clone/java/mix"
    assert "Did you mean lib?" in benchwhy(project, "init", "--module", "libs").err
    assert "The benchmarks are in lib." in benchwhy(project, "init", "--module", "lib").out
    written = (project / "benchwhy.toml").read_text()
    assert written.startswith('[build]\nmodule = "lib"\n')
    assert (benchwhy(project, "init").status, (project / "benchwhy.toml").read_text()) == (2, written)
    examples = written.replace("# [", "[").replace("# bench", "bench").replace("# thresholds", "thresholds")
    (project / "benchwhy.toml").write_text(examples)
    assert "MixBenchmark.mix" in benchwhy(project, "list", "--ref", "main", "--suite", "quick").out


def test_every_module_is_measured_whatever_it_inherits_pins_or_depends_on(benchwhy, tmp_path):
    """The library ships a list of benchmarks that no JMH can read. This runs on the oldest Maven."""
    env = {"PATH": with_maven("3.6.3", tmp_path)}
    done = benchwhy(projects.make("modules", tmp_path / "project"), "compare", *SLOWER, *BRIEF, env=env)
    inherited, mixing = done.report["cases"]
    assert (inherited["benchmark"], inherited["verdict"]) == ("org.example.mix.InMemory.get", "not-reached")
    assert 1 < mixing["pairs"][0] < 4
    assert codes(done.report) == set()


@pytest.mark.nightly
def test_maven_4_with_subprojects_and_a_profile_of_one_project(benchwhy, tmp_path):
    env = {"PATH": with_maven("4.0.0-rc-5", tmp_path)}
    done = benchwhy(projects.make("maven-4", tmp_path / "project"), "build", env=env)
    assert "/core-1-SNAPSHOT.jar" in done.out, done.err


@pytest.mark.nightly
def test_preview_features_choose_the_jdk_and_its_flag(benchwhy, tmp_path):
    """Nothing in this build runs the annotation processor, which must read those classes."""
    need(25 in installed_jdks(), "JDK 25")
    project = projects.make("profile", tmp_path / "project")
    properties = "<maven.compiler.release>25</maven.compiler.release>"
    properties += "<maven.compiler.enablePreview>true</maven.compiler.enablePreview>"
    compiler = "<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>"
    project.edit(
        {"pom.xml": {"</properties>": f"{properties}</properties><build><plugins>{compiler}</plugins></build>"}}
    )
    project.edit({"MixBenchmark.java": {"(seed + salt)": "(seed instanceof int small ? small : salt)"}})
    done = benchwhy(project, "run", "--forks", "1", *BRIEF[2:], env={"JAVA_HOME": str(installed_jdks()[17].home)})
    assert (done.status, done.report["sides"][0]["java"][:2]) == (0, "25")
    assert "--enable-preview" in done.case["jvm_flags"]
    assert "so JDK 25" in done.err


def test_benchmarks_from_a_repository_of_their_own(benchwhy, tmp_path):
    library = projects.make("beside", tmp_path / "library")
    outside = Scratch.copy_of(library.folder / "bench", tmp_path / "benchmarks")
    library.git("rm", "-r", "--quiet", "bench")
    library.commit("Move the benchmarks out")
    library.edit(projects.TRIPLED)
    done = benchwhy(library, "compare", "--base", "main", "--benchmarks-from", outside.folder, *BRIEF)
    assert is_tripled(done)
    assert "org.example.mix.Mixer.<clinit>" in done.case["reached_by"]
    assert not (local_repository.user_repository(library.folder) / "org/example/mix").exists()


@pytest.mark.nightly
def test_the_sbt_example(benchwhy, tmp_path):
    need_programs("sbt")
    project = projects.example("sbt-jmh", tmp_path)
    project.branch("slower", {"Words.scala": {"words.maxBy(_.length)": "words.sorted.maxBy(_.length)"}})
    letters, longest = benchwhy(project, "compare", *SLOWER, *BRIEF).report["cases"]
    assert letters["verdict"] == "not-reached"
    assert longest["pairs"][0] > 1
    assert "-Xmx512m" in longest["jvm_flags"]


@pytest.mark.parametrize("key", one_in_ci("libraryDependencies", "allDependencies", "dependencyOverrides"))
def test_an_sbt_subproject_with_a_version_range_is_built_in_every_run(benchwhy, tmp_path, key):
    need_programs("sbt")
    project = projects.example("sbt-jmh", tmp_path)
    assert benchwhy(project, "build").out == benchwhy(project, "build").out
    dependency = '"org.apache.commons" % "commons-lang3" % "[3.14.0,3.14.0]"'
    (project.folder / "core/build.sbt").write_text(f"{key} += {dependency}")
    first, second = (benchwhy(project, "build") for _ in range(2))
    assert (first.status, second.status) == (0, 0)
    assert first.out != second.out


def test_gradle_6_gets_a_jdk_that_it_runs_on_the_generator_and_the_library_beside_it(benchwhy, tmp_path):
    need(11 in installed_jdks(), "JDK 11")
    done = benchwhy(projects.make("gradle-beside", tmp_path / "project"), "build", env={"PATH": with_gradle(6)})
    assert "/mixer-2-SNAPSHOT.jar" in done.out, done.err
    assert "so JDK 11" in done.err


@pytest.mark.nightly
def test_kotlinx_benchmark_with_its_options(benchwhy, tmp_path):
    project = Scratch.copy_of(projects.FOLDER / "kotlinx", tmp_path / "project")
    done = benchwhy(project, "run", "--forks", "1", *BRIEF[2:], env={"PATH": with_gradle(7)})
    assert (done.status, done.case["benchmark"]) == (0, "org.example.mix.SumBenchmark.sum")
    assert (done.case["mode"], done.case["params"]) == ("avgt", {"size": "7"})


@pytest.mark.nightly
def test_a_jar_with_a_classifier(benchwhy, tmp_path):
    project = projects.make("classifier", tmp_path / "project")
    assert is_tripled(benchwhy(project, "compare", *SLOWER, *BRIEF))
    assert benchwhy(project, "build").out.endswith("/mix-1-SNAPSHOT-speed.jar\n")


def test_a_profile_that_brings_in_jmh_on_the_newest_jdk(benchwhy, tmp_path):
    """From JDK 23, nothing in this build runs the annotation processor."""
    newest = max(jdk.installed(), key=lambda each: each.major)
    project = projects.make("profile", tmp_path / "project")
    assert is_tripled(benchwhy(project, "compare", *SLOWER, "--java", newest.home, *BRIEF))


def test_a_first_benchmark_is_added_and_a_broken_module_without_any_is_left_out(benchwhy, tmp_path):
    project = projects.make("profile", tmp_path / "project")
    project.git("rm", "-r", "--quiet", "--cached", "src/test")
    project.git("commit", "--quiet", "--message", "Before the first benchmark")
    (project.folder / "perf").mkdir()
    (project.folder / "perf/pom.xml").write_text("<project><name>jmh-core</name></project>")
    (project.folder / "perf/Old.java").touch()
    done = benchwhy(project, "compare", "--base", "main")
    assert (done.status, done.case["verdict"], codes(done.report)) == (2, "added", {"module-left-out"})


def test_a_release_of_the_project_that_only_a_plugin_uses_is_no_warning(benchwhy, tmp_path):
    project = projects.make("profile", tmp_path / "project")
    project.edit({"pom.xml": {"org.example.mix": "org.codehaus.plexus", ">mix<": ">plexus-interpolation<"}})
    done = benchwhy(project, "run", "--forks", "1", "--warmup", "0", "--measure", "0.2")
    assert (done.status, codes(done.report)) == (0, set())


@pytest.mark.usefixtures("gradle")
def test_gradle_with_the_jmh_plugin_its_wrapper_and_its_flags(benchwhy, tmp_path):
    project = projects.make("gradle-plugin", tmp_path / "my project")
    (project.folder / "gradlew").write_text(f'#!/bin/sh\ntouch "{tmp_path}/wrapped"\nexec gradle "$@"\n')
    done = benchwhy(project, "compare", "--head-property", "times=3", *BRIEF, env={"LEFT_BY": str(tmp_path)})
    assert is_tripled(done)
    assert {"-Dmix.times=3", "-Dmix.other=1", "-Dmix.task=1"} <= set(done.case["jvm_flags"])
    assert (done.case["unit"], done.case["params"]) == ("us/op", {"salt": "5"})
    assert done.case["control"]["declared_seconds"] == 5 * 10 + 3 * 2
    assert "from :bench:jmh" in done.out
    assert "-gc" not in done.out
    assert (tmp_path / "wrapped").exists()
    started = (each for each in psutil.process_iter(["environ"]) if each.info["environ"])
    assert [each for each in started if each.info["environ"].get("LEFT_BY") == str(tmp_path)] == []


@pytest.mark.usefixtures("gradle")
@pytest.mark.nightly
def test_gradle_with_a_shadow_jar(benchwhy, tmp_path):
    project = projects.make("gradle-shadow", tmp_path / "project")
    assert is_tripled(benchwhy(project, "compare", *SLOWER, *BRIEF))
    project.edit({"Mixer.java": {"return state;": "return stale;"}})
    done = benchwhy(project, "build")
    assert done.status == 4, done.err
    assert "Mixer.java:16: error: cannot find symbol" in done.err


def test_a_command_and_a_class_path_and_then_what_it_built_with_no_git(benchwhy, among_tests, tmp_path):
    built = benchwhy(among_tests.folder / "java/mix", "build", "--module", "lib").out.strip().split(os.pathsep)
    env = {"JMH_PATH": os.pathsep.join(entry for entry in built if "/repository/" in entry)}
    project = projects.make("script", tmp_path / "project")
    base, head = (benchwhy(project, "build", "--ref", ref, env=env).out.strip() for ref in ("main", "slower"))
    (tmp_path / "seed.txt").write_text("seed")
    flags = ("--base-jar", base, "--head-jar", head, "--warmup", "0.3", "--measure", "0.4")
    done = benchwhy(tmp_path, "explain", *flags, "--pairs", "6")
    assert [suspect["method"] for suspect in done.case["suspects"]][:1] == ["org.example.mix.Mixer.mix"], done.out
    assert "org.example.mix.Mixer.<clinit>" in done.case["explanation"]["edits"]
    assert [side.get("commit") for side in done.report["sides"]] == [None, None]
    assert "does not hold JMH" in benchwhy(tmp_path, "list", "--jar", base.split(os.pathsep)[0]).err


def test_a_build_that_overwrites_the_other_sides_class_path_is_refused(benchwhy, project, tmp_path):
    jar = Path(benchwhy(project, "build").out.strip())
    made = projects.make("script", tmp_path / "project")
    settings = f'[build]\ncommand = ["cp", "{jar}", "{tmp_path}/shared.jar"]\njar = "{tmp_path}/shared.jar"\n'
    (made.folder / "benchwhy.toml").write_text(settings)
    done = benchwhy(made, "compare", *SLOWER)
    assert done.status == 2, done.err
    assert "changed between the builds" in done.err


@pytest.mark.nightly
def test_the_ends_of_the_range_of_jmh(benchwhy, among_tests):
    versions = ("--base-property", "jmh.version=1.17", "--head-property", "jmh.version=1.36")
    done = benchwhy(among_tests.folder / "java/mix", "compare", "--module", "lib", *versions, *BRIEF)
    assert [side["jmh"] for side in done.report["sides"]] == ["1.17", "1.36"]
    assert codes(done.report) == {"jmh-changed"}
    assert abs(done.case["pairs"][0]) < 0.5


@pytest.mark.nightly
def test_a_property_reaches_the_maven_of_a_command_and_wins_over_the_pom(benchwhy, tmp_path):
    made = projects.make("classifier", tmp_path / "project")
    (made.folder / "benchwhy.toml").write_text('[build]\ncommand = "mvn -B -q package"\n')
    (made.folder / ".mvn").mkdir()
    (made.folder / ".mvn/maven.config").write_text("-Djmh.version=1.35\n")
    done = benchwhy(made, "compare", "--head-property", "jmh.version=1.36", *BRIEF)
    assert [side["jmh"] for side in done.report["sides"]] == ["1.35", "1.36"]
