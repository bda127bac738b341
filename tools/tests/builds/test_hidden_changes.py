"""A changed module that the build keeps from the benchmarks is an error."""

import zipfile

import pytest

from benchwhy.builds.job import Job, Output
from benchwhy.config.settings import BuildSettings
from benchwhy.jmh.build import stand_ins
from tests.support import projects

# JMH depends on a release of this library.
JOPT = "<groupId>net.sf.jopt-simple</groupId><artifactId>jopt-simple</artifactId><version>99-SNAPSHOT</version>"
DRY_RUN = ("compare", "--base", "main", "--dry-run", "--all")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("entries", "is_stand_in"),
    [
        (["release"], True),
        (["release", "built"], True),
        (["copied"], True),
        (["built", "release"], False),
        (["built"], False),
        ([], False),
    ],
    ids=["alone", "first", "packed by a command", "behind the module", "for a plugin", "unused"],
)
def test_a_download_stands_in_only_if_its_classes_are_loaded(tmp_path, entries, is_stand_in):
    tree = tmp_path / "tree"
    files = {"lib/pom.xml": f"<project>{JOPT}</project>", "lib/src/main/java/a/A.java": ""}
    write(tree, files | {"lib/target/classes/a/A.class": "new", "all/a/A.class": "old"})
    release = tmp_path / "repository/net/sf/jopt-simple/jopt-simple/1/jopt-simple-1.jar"
    release.parent.mkdir(parents=True)
    with zipfile.ZipFile(release, "w") as jar:
        for name in ("A", "Removed", "AlsoRemoved"):
            jar.writestr(f"a/{name}.class", "old")
    places = {"release": release, "built": tree / "lib/target/classes", "copied": tree / "all"}
    job = Job("main", tmp_path, tree, tree, None, BuildSettings(), [release])
    found = stand_ins.of(job, Output([places[entry] for entry in entries], tree))
    assert found == ([stand_ins.StandIn(release.name, "lib")] if is_stand_in else [])


def test_a_downloaded_module_is_refused_only_if_its_files_differ(benchwhy, tmp_path):
    project = projects.make("profile", tmp_path / "project")
    source = "vendored/src/main/java/joptsimple/OptionParser.java"
    write(project.folder, {"vendored/pom.xml": f"<project><modelVersion>4.0.0</modelVersion>{JOPT}</project>"})
    write(project.folder, {source: "class OptionParser {}"})
    project.commit("Vendor a library")
    write(project.folder, {"vendored/README.md": "New", "vendored/src/test/java/A.java": "class A {}"})
    done = benchwhy(project, *DRY_RUN)
    assert "published-module" in (done.folder / "plan.json").read_text(), done.err
    write(project.folder, {source: "class OptionParser { int slow; }"})
    done = benchwhy(project, *DRY_RUN)
    assert done.status == 2
    assert f"{source} differs" in done.err
    assert "run the downloaded jopt-simple-5.0.4.jar" in done.err


@pytest.mark.parametrize(
    ("pom", "code", "cause"),
    [
        (
            "<modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>perf</artifactId><version>1</version>"
            "<properties><maven.main.skip>true</maven.main.skip></properties><dependencies><dependency>"
            "<groupId>org.openjdk.jmh</groupId><artifactId>jmh-core</artifactId><version>1.37</version>"
            "</dependency></dependencies>",
            "import org.openjdk.jmh.annotations.*; public class Own { @Benchmark public void run() {} }",
            "its build has none",
        ),
        ("<name>jmh-core</name>", "class Own {}", "the build fails with it"),
    ],
    ids=["empty", "left out"],
)
def test_a_changed_module_whose_benchmarks_are_not_built_is_refused(benchwhy, tmp_path, pom, code, cause):
    project = projects.make("profile", tmp_path / "project")
    source = "perf/src/main/java/Own.java"
    write(project.folder, {"perf/pom.xml": f"<project>{pom}</project>", source: code})
    project.commit("Add a module")
    write(project.folder, {source: f"{code} class Slow {{}}"})
    done = benchwhy(project, *DRY_RUN)
    assert done.status == 2
    assert f"{source} differs" in done.err
    assert cause in done.err
