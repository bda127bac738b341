"""When a cached build is reused, with real git and shell commands."""

import os
from pathlib import Path

import pytest

from benchwhy.builds import build_cache, git_reads, side_builds, source
from benchwhy.builds.side_builds import BuildSpec
from benchwhy.builds.tools import command
from benchwhy.config.settings import BuildSettings
from dev.scratch import Scratch

pytestmark = pytest.mark.live


@pytest.fixture
def build(repository, tmp_path, monkeypatch):
    """Builds refs together, or else the working tree, with a command, and returns each one's file `out`."""
    monkeypatch.setenv("BENCHWHY_CACHE", str(tmp_path / "cache"))
    for name in ("first", "second"):
        repository.branch(name, {"file.txt": {"one": name}})

    def run(script, *refs, opaque=False):
        def make(job):
            command.run(job, script)
            return []

        sources = [source.at_commit(repository.folder, ref, repository.git("rev-parse", ref)) for ref in refs]
        sources = sources or [source.working_tree(repository.folder, tmp_path / os.urandom(8).hex())]
        specs = [BuildSpec(each, BuildSettings(command=script), None, None, make, opaque=opaque) for each in sources]
        return [built.job.tree / "out" for built in side_builds.build_sides(specs, os.urandom(8).hex())]

    return run


def test_builds_are_reused_from_another_terminal(build, monkeypatch):
    first = build("touch out", "main", "first")
    monkeypatch.setenv("TMUX_PANE", "%7")
    assert build("touch out", "main", "first") == first


def test_the_working_trees_build_serves_the_commit_that_is_made_from_it(build, repository):
    repository.edit({"file.txt": {"one": "edited"}})
    [before] = build("cp file.txt out")
    git_reads.watch(before.parent)
    if git_reads.has_happened(before.parent):
        pytest.skip("This file system records no access")
    assert build("cp file.txt out", repository.commit("Keep the edit")) == [before]


def test_a_build_that_asks_git_is_made_again_once_git_would_answer_otherwise(build, repository):
    script = "git describe --tags --always --dirty > out"
    repository.git("tag", "v1")
    repository.edit({"file.txt": {"one": "edited"}})
    assert build(script)[0].read_text() == "v1-dirty\n"
    repository.commit("Keep the edit")
    [committed] = build(script, "HEAD")
    assert committed.read_text().startswith("v1-1-g")
    assert build(script) == [committed]
    repository.git("tag", "v2")
    assert build(script, "HEAD")[0].read_text() == "v2\n"


def test_any_other_variable_makes_a_new_build(build, monkeypatch):
    for value in ("-O0", "-O3"):
        monkeypatch.setenv("NOBODY_KNOWS_THIS", value)
        [out] = build('echo "$NOBODY_KNOWS_THIS" > out', "main")
        assert out.read_text() == f"{value}\n"


def test_an_upgraded_program_makes_a_new_build(build, tmp_path, monkeypatch):
    compiler = tmp_path / "bin/compiler"
    compiler.parent.mkdir()
    monkeypatch.setenv("PATH", f"{compiler.parent}:{os.environ['PATH']}")
    for version in ("9", "10"):
        compiler.write_text(f"#!/bin/sh\necho {version}\n")
        compiler.chmod(0o755)
        [out] = build("compiler > out", "main")
        assert out.read_text() == f"{version}\n"


@pytest.mark.parametrize("name", [".m2/settings.xml", ".gradle/init.d/flags.gradle", ".mavenrc"])
def test_changed_settings_of_a_build_tool_make_a_new_build(build, tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GRADLE_USER_HOME", raising=False)
    before = build("touch out", "main")
    (tmp_path / "home" / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "home" / name).write_text("<settings/>")
    assert build("touch out", "main") != before


def test_changed_settings_that_mavens_options_name_make_a_new_build(build, tmp_path, monkeypatch):
    monkeypatch.setenv("MAVEN_ARGS", f"-s {tmp_path}/team.xml")
    (tmp_path / "team.xml").write_text("<settings/>")
    before = build("touch out", "main")
    (tmp_path / "team.xml").write_text("<settings></settings>")
    assert build("touch out", "main") != before


def test_an_opaque_build_is_reused_only_by_the_run_that_made_it(build):
    base, head = build("touch out", "main", "main", opaque=True)
    assert base == head != build("touch out", "main", opaque=True)[0]


def test_a_slowdown_in_a_file_that_the_heads_command_reads_elsewhere_is_found(benchwhy, repository, tmp_path):
    (repository.folder / "benchwhy.toml").write_text(
        "[build]\ncommand = 'sh build.sh'\n"
        "[harness]\ncommand = 'cat out'\npatterns = ['(?P<name>put) took (?P<time>.*)']\n"
    )
    (repository.folder / "build.sh").write_text("echo put took 10.000 ms > out\n")
    repository.commit("Add a benchmark")
    repository.branch("outside", {"build.sh": {"10.000": f"$(cat {tmp_path}/cost)"}})
    for cost, verdict in (("10.000", "unchanged"), ("50.000", "slower")):
        (tmp_path / "cost").write_text(cost)
        assert benchwhy(repository, "compare", "--base", "main", "--head", "outside").case["verdict"] == verdict


def test_a_build_that_another_run_uses_outlives_its_replacement(build):
    [old] = build("touch out", "main", opaque=True)
    with build_cache.Lease(old.parents[1]):
        [new] = build("touch out", "main", opaque=True)
        assert new != old
        assert old.exists()


def test_a_submodule_that_was_initialised_since_makes_a_new_build(build, repository, tmp_path):
    library = Scratch.copy_of(tmp_path / "seed", tmp_path / "library")
    submodule = ("-c", "protocol.file.allow=always", "submodule", "--quiet")
    repository.git(*submodule, "add", library.folder, "inner")
    repository.commit("Add a submodule")
    repository.git(*submodule, "deinit", "--all")
    assert build("ls inner > out", "main")[0].read_text() == ""
    repository.git(*submodule, "update", "--init")
    assert build("ls inner > out", "main")[0].read_text() == "file.txt\n"


def test_a_link_that_leaves_the_tree_makes_a_new_build(build, repository, tmp_path):
    (repository.folder / "shared").symlink_to(tmp_path / "shared")
    repository.commit("Link to shared sources")
    for text in ("old", "new"):
        (tmp_path / "shared").write_text(text)
        assert build("cp shared out", "main")[0].read_text() == text


def test_a_linked_maven_config_is_not_written(build, repository, tmp_path):
    (tmp_path / "team").mkdir()
    (tmp_path / "team/maven.config").write_text("-Dmaven.repo.local=/team -B")
    (repository.folder / ".mvn").symlink_to(tmp_path / "team")
    repository.commit("Share Maven's options")
    assert build("cp .mvn/maven.config out", "main")[0].read_text().split() == ["-B"]
    assert (tmp_path / "team/maven.config").read_text() == "-Dmaven.repo.local=/team -B"


def test_a_maven_config_in_latin_1_is_kept_as_it_is(build, repository):
    (repository.folder / ".mvn").mkdir()
    (repository.folder / ".mvn/maven.config").write_bytes(b"-Downer=Jos\xe9\n")
    repository.commit("Configure Maven")
    assert Path(*build("cp .mvn/maven.config out", "main")).read_bytes() == b"-Downer=Jos\xe9\n"
