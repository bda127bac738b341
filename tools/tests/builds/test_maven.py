"""Builds with real Maven."""

import zipfile
from pathlib import Path

import pytest

from benchwhy.builds.maven import local_repository
from dev.scratch import SAMPLE, Scratch


@pytest.fixture
def sample(tmp_path):
    return Scratch.copy_of(SAMPLE, tmp_path / "sample")


def classes(done):
    assert done.status == 0, done.err
    with zipfile.ZipFile(done.out.strip()) as jar:
        return {Path(name).stem for name in jar.namelist() if name.startswith("dev/benchwhy/sample/")}


@pytest.mark.smoke
def test_list_shows_modes_and_parameters(benchwhy, project):
    done = benchwhy(project, "list", "--benchmark", "TaskStoreBenchmark.Insert.job")
    assert (
        done.out == "dev.benchwhy.sample.bench.TaskStoreBenchmark.Insert.job  (avgt)\n    size = 1000, 10000, 50000\n"
    )


@pytest.mark.smoke
def test_a_build_is_made_once_and_leaves_the_project_clean(benchwhy, project):
    jar = Path(benchwhy(project, "build", "--ref", "main").out.strip())
    made_at = jar.stat().st_mtime_ns
    assert Path(benchwhy(project, "build").out.strip()) == jar
    assert jar.stat().st_mtime_ns == made_at
    assert project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.smoke
def test_a_commit_that_does_not_compile_exits_4_with_mavens_words(benchwhy, own_project):
    own_project.branch("broken", {"Partitioner.java": {"return hash;": "return hush;"}})
    done = benchwhy(own_project, "compare", "--base", "main", "--head", "broken")
    failure = done.report["failure"]
    assert done.status == 4
    assert "core/src/main/java/dev/benchwhy/sample/Partitioner.java:[21,16] cannot find symbol" in failure in done.out
    assert "BUILD FAILURE" in Path(failure.rpartition("log is ")[2]).read_text()


def test_a_command_that_installs_reaches_neither_the_other_side_nor_the_users_repository(benchwhy, sample):
    command = "mvn -B -q -pl core -am install && mvn -B -q -f jmh/pom.xml package"
    (sample.folder / "benchwhy.toml").write_text(f'[build]\ncommand = "{command}"\n')
    (sample.folder / "core/src/main/java/dev/benchwhy/sample/Added.java").write_text(
        "package dev.benchwhy.sample; class Added {}"
    )
    users = local_repository.user_repository(sample.folder) / "dev/benchwhy/sample"
    (sample.folder / ".mvn").mkdir()
    (sample.folder / ".mvn/maven.config").write_text(f"-Dmaven.repo.local={users.parents[2]}\n")
    before = {path: path.stat().st_mtime_ns for path in users.rglob("*.jar")}
    assert "Added" in classes(benchwhy(sample, "build"))
    assert "Added" not in classes(benchwhy(sample, "build", "--ref", "main"))
    assert {path: path.stat().st_mtime_ns for path in users.rglob("*.jar")} == before


def test_the_wrapper_is_preferred_and_a_profile_brings_in_the_module(benchwhy, sample, tmp_path):
    profile = "<profiles><profile><id>benchmark</id><modules><module>jmh</module></modules></profile></profiles>"
    sample.edit({"pom.xml": {"<module>jmh</module>": "", "</project>": f"{profile}</project>"}})
    (sample.folder / "mvnw").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/arguments"\nexec mvn "$@"\n')
    assert "ParseBenchmark" in classes(benchwhy(sample, "build"))
    assert "-Pbenchmark -pl jmh -am package" in (tmp_path / "arguments").read_text()


def test_a_module_without_a_runnable_jar_runs_from_its_class_path(benchwhy, sample):
    sample.edit({"jmh/pom.xml": {"maven-shade-plugin": "maven-jar-plugin", "<goal>shade</goal>": ""}})
    assert "ParseBenchmark.line  (thrpt)" in benchwhy(sample, "list").out


@pytest.mark.parametrize("listed", ["<module>jmh</module>", ""], ids=["in the reactor", "standalone"])
def test_from_inside_the_benchmarks_folder_the_library_is_built_too(benchwhy, sample, listed):
    sample.edit({"pom.xml": {"<module>jmh</module>": listed}})
    assert "LineParser" in classes(benchwhy(sample.folder / "jmh", "build"))


def test_a_module_that_is_downloaded_instead_of_built_is_reported(benchwhy, sample):
    (sample.folder / "vendored").mkdir()
    (sample.folder / "vendored/pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>net.sf.jopt-simple</groupId>"
        "<artifactId>jopt-simple</artifactId>"
        "<version>99-SNAPSHOT</version></project>"
    )
    done = benchwhy(sample, "run", "--benchmark", "route", "--forks", "1", "--warmup", "0", "--measure", "0.2")
    assert done.report["warnings"] == [{"code": "published-module", "facts": {"jar": "jopt-simple-5.0.4.jar"}}]
