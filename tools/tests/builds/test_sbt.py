"""sbt builds that generate, ship and start their benchmarks in their own way."""

import os
import shutil
from pathlib import Path

import pytest

from benchwhy.builds.sbt import target_folders
from benchwhy.jvm import classpath
from tests.support import projects, shipped
from tests.support.shipped import ONCE, append, scored
from tests.support.toolchains import need_programs

# sbt 2 puts jars on the class path, and leaves them as links into its cache.
_AS_SBT_2 = """
ThisBuild / exportJars := true
core / Compile / packageBin := {
  val jar = (core / Compile / packageBin).value
  val cached = file(sys.env("JAR_CACHE")) / "by-name.jar"
  IO.move(jar, cached)
  java.nio.file.Files.createSymbolicLink(jar.toPath, cached.toPath).toFile
}
"""
_WITHOUT_PLUGIN = """
ThisBuild / autoScalaLibrary := false
lazy val lib = project.settings(
  Compile / packageBin := assembly.value,
  assembly / assemblyShadeRules := Seq(ShadeRule.rename("joptsimple.**" -> "hidden.@1").inAll),
  libraryDependencies += "net.sf.jopt-simple" % "jopt-simple" % "5.0.4"
)
lazy val bench = project.dependsOn(lib).settings(
  libraryDependencies += "org.openjdk.jmh" % "jmh-generator-annprocess" % "1.37"
)
"""


@pytest.fixture(scope="module")
def own_way(benchwhy, tmp_path_factory):
    """The run of a build that fails if it measures or formats. The variable asks for a client, as sbt 2 does."""
    need_programs("sbt")
    project = shipped.make("sbt-own-way", tmp_path_factory.mktemp("sbt") / "my project", "java9/src/main/java")
    return benchwhy(project, "run", *ONCE, env={"SBT_NATIVE_CLIENT": "true"})


def test_a_build_needs_no_client_and_runs_no_benchmark_or_formatter(own_way):
    assert own_way.status == 0, own_way.err


def test_benchmarks_get_the_flags_and_variables_of_the_jmh_configuration(own_way):
    assert "-Dmix.label=two words" in own_way.cases["MixBenchmark.mix"]["jvm_flags"]
    assert "Shipped.variable" in scored(own_way)


def test_benchmarks_get_their_own_versioned_classes_and_the_jars_that_only_flags_name(own_way):
    assert {"Shipped.versioned", "Shipped.agents"} <= scored(own_way)


@pytest.mark.nightly
def test_each_side_keeps_its_own_jar_where_sbt_leaves_a_link(benchwhy, tmp_path):
    need_programs("sbt")
    project = projects.example("sbt-jmh", tmp_path)
    append(project, "build.sbt", _AS_SBT_2)
    project.commit("Leave a link")
    project.branch("slower", {"Words.scala": {"words.maxBy(_.length)": "words.sorted.maxBy(_.length)"}})
    done = benchwhy(project, "compare", *projects.SLOWER, *projects.BRIEF, env={"JAR_CACHE": str(tmp_path)})
    letters, longest = done.report["cases"]
    assert letters["verdict"] == "not-reached"
    assert longest["pairs"][0] > 1


@pytest.mark.nightly
def test_a_build_without_the_plugin_and_a_sibling_that_ships_its_assembly(benchwhy, tmp_path):
    need_programs("sbt")
    project = projects.make("gradle-shadow", tmp_path / "project")
    project.git("rm", "--quiet", "*.gradle")
    shutil.copytree(projects.FOLDER / "sbt-own-way/project", project.folder / "project")
    (project.folder / "build.sbt").write_text(_WITHOUT_PLUGIN)
    done = benchwhy(project, "run", *ONCE)
    assert (done.status, scored(done)) == (0, {"MixBenchmark.mix"})
    entries = map(Path, benchwhy(project, "build").out.strip().split(os.pathsep))
    library = next(entry for entry in entries if classpath.holds([entry], "org/example/mix/Mixer.class"))
    assert classpath.holds([library], "hidden/OptionParser.class")


def test_sbt_2s_links_become_copies_and_its_notes_are_removed(tmp_path):
    tree, cached = tmp_path / "tree", tmp_path / "cached"
    output = tree / "target/out/jvm/scala-3.8.1/streams"
    for folder in ("classes/update", "streams", "zinc"):
        (output / folder).mkdir(parents=True)
    cached.write_text("base")
    links = [output / "streams.jar", output / "classes/update/A.class"]
    for link in links:
        link.symlink_to(cached)
    target_folders.tidy(tree, tree)
    cached.write_text("head")
    assert [link.read_text() for link in links] == ["base", "base"]
    assert sorted(file.name for file in output.iterdir()) == ["classes", "streams.jar"]
