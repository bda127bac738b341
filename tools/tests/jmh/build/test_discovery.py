"""Finding a project's benchmarks without building it, and what an overlay takes."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from benchwhy.builds import source
from benchwhy.config import jmh_options
from benchwhy.config.selection import Selection
from benchwhy.jmh.build import discovery, overlay
from benchwhy.jmh.driver import build_options
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.suite import pairings

IMPORT = "import org.openjdk.jmh.annotations.*;"


def benchmark(name, body=""):
    return f'package a; {IMPORT} class {name} {{ @Benchmark @Fork(jvm = "x(") public int run() {{ {body} }} }}'


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def test_modules_are_found_with_their_tool(tmp_path):
    files = {
        "build.gradle.kts": "",
        "speed/src/jmh/java/A.java": benchmark("A").replace(" ", "\r\n").encode("utf-8-sig"),
        "old/pom.xml": "",
        "old/src/test/java/B.java": f"// 基准\n{benchmark('B')}".encode("gbk"),
        "old/src/main/resources/template/src/C.java": benchmark("C"),
        "words/src/D.java": f'{IMPORT} /* @Benchmark a() */ @BenchmarkMode class D {{ s("@Benchmark b()"); }}',
    }
    found = discovery.modules_in(tmp_path, written(tmp_path, files))
    assert [(each.folder, each.tool, [file.names for file in each.files]) for each in found] == [
        ("old", "maven", [["a.B.run"]]),
        ("speed", "gradle", [["a.A.run"]]),
    ]
    assert discovery.choose(found, None, Selection(["A.run"]).matches_any) == found[1:]
    assert discovery.choose(found, "./old/", Selection(["A.run"]).matches_any) == found[:1]
    assert discovery.choose(found, None, Selection(["run"]).matches_any) == found


def test_benchmarks_are_inherited_across_modules_and_languages(tmp_path):
    files = {
        "build.sbt": "",
        "api/src/Base.java": benchmark("Base").replace("class", "abstract class"),
        "middle/src/Middle.java": "package b; abstract class Middle<T> extends a.Base {}",
        "java/src/Leaf.java": "package c; import b.*; class Leaf extends Middle<String> {}",
        "kotlin/src/File.kt": "package d\nimport b.Middle\nopen class Leaf : Middle<Int>()",
        "scala/src/Leaf.scala": "package e\npackage f\nclass Leaf extends b.Middle[Int]",
        "kotlinx/src/K.kt": "package g\nimport kotlinx.benchmark.*\nclass K { @Benchmark fun go() = f() }",
        "unrelated/src/Other.java": "class Other extends Object { /* extends Base */ }",
        "namesake/src/Leaf.java": "package h; class Leaf extends Base {}",
    }
    found = discovery.modules_in(tmp_path, written(tmp_path, files))
    assert {each.folder: each.names for each in found} == {
        "java": ["c.Leaf.run"],
        "kotlin": ["d.Leaf.run"],
        "kotlinx": ["g.K.go"],
        "scala": ["e.f.Leaf.run"],
    }


@pytest.mark.parametrize(
    ("script", "expected"),
    [(["-r", "2 seconds"], {"-r": "2000000us"}), (["-w", "0s"], {"-w": "1000us"}), (["-t", "-1"], {"-t": "max"})],
)
def test_a_build_script_may_spell_its_options_as_jmh_allows(script, expected):
    assert build_options.parse(SimpleNamespace(options=script)).for_jmh == expected


def test_a_module_that_only_declares_jmh_may_inherit_from_a_dependency(tmp_path):
    files = {"store/pom.xml": "<artifactId>jmh-core</artifactId>", "store/src/A.java": "class A extends Foreign {}"}
    files |= {"core/pom.xml": "", "core/src/B.java": "class B {}"}
    assert [(each.folder, each.files) for each in discovery.modules_in(tmp_path, written(tmp_path, files))] == [
        ("store", [])
    ]


def module(folder, *names, script=()):
    catalog = Catalog("", [], [Benchmark(name, "avgt") for name in names])
    build = SimpleNamespace(module=SimpleNamespace(folder=folder))
    return SimpleNamespace(catalog=catalog, build=build, options=jmh_options.parse(list(script)))


def test_a_modules_patterns_leave_its_namesakes_in_other_modules_alone():
    modules = [module("a", "twice", "once", script=["-e", "twice"]), module("b", "twice")]
    assert {each.label: each.left_out for each in pairings.of([modules, modules])} == {
        "a": {"twice"},
        "b": set(),
        None: set(),
    }


def test_a_benchmark_is_paired_by_its_name_and_by_its_module_if_several_have_it():
    base = [module("a", "moved", "twice", "gone"), module("b", "twice")]
    head = [module("a", "twice"), module("b", "twice", "moved")]
    found = {
        (name, each.label): [side.build.module.folder for side in each.builds]
        for each in pairings.of([base, head])
        for name in each.names
    }
    assert found == {
        ("moved", None): ["a", "b"],
        ("gone", None): ["a", "a"],
        ("twice", "a"): ["a", "a"],
        ("twice", "b"): ["b", "b"],
    }


@pytest.mark.parametrize(
    ("script", "left_out"),
    [(["Fast"], {"a.Slow.run"}), (["-e", "Fast"], {"a.Fast.run"}), (["None"], set()), ([], set())],
)
def test_a_build_scripts_patterns_never_leave_everything_out(script, left_out):
    catalog = Catalog("", [], [Benchmark(f"a.{name}.run", "avgt") for name in ("Fast", "Slow")])
    assert build_options.left_out(catalog, jmh_options.parse(script)) == left_out


def laid(tmp_path, base, head, selectors=()):
    old, new = (
        source.working_tree(written(tmp_path / name, files), tmp_path / f"{name}-copy")
        for name, files in (("old", base), ("new", base | head))
    )
    wanted = Selection(list(selectors)).matches_any
    return overlay.apply(old, new, discovery.choose(discovery.modules(new), None, wanted), wanted, tmp_path / "laid")


@pytest.mark.parametrize("module", ["", "core/", "perforce/", "workbench/", "perf/core/"])
@pytest.mark.usefixtures("git_and_sh")
def test_an_overlay_never_takes_the_code_under_test(tmp_path, module):
    base = {"pom.xml": "", "src/main/java/Old.java": benchmark("Old"), "src/main/java/Code.java": "old"}
    head = {
        "pom.xml": "a newer dependency",
        "src/main/java/New.java": benchmark("New", "Code.call(Extra.ONE);"),
        "src/main/java/Code.java": "new",
        "src/main/java/Extra.java": "new",
        "src/main/resources/tuning.properties": "new",
    }
    found = laid(tmp_path, *({module + name: text for name, text in files.items()} for files in (base, head)))
    assert (found.files, found.build_files) == ([f"{module}src/main/java/New.java"], [])


@pytest.mark.usefixtures("git_and_sh")
def test_an_overlay_takes_helpers_and_data_but_no_other_test(tmp_path):
    base = {"pom.xml": "", "src/test/java/Old.java": benchmark("Old"), "src/test/java/Data.java": "old"}
    head = {
        "src/test/java/New.java": benchmark("New", "Data.load();"),
        "src/test/java/Unselected.java": benchmark("Unselected"),
        "src/test/java/Data.java": "Reader.read()",
        "src/test/java/Reader.java": "new",
        "src/test/java/FeatureTest.java": "new",
        "src/test/resources/input.txt": "new",
    }
    names = [Path(file).name for file in laid(tmp_path, base, head, ["New.run"]).files]
    assert names == ["Data.java", "New.java", "Reader.java", "input.txt"]


@pytest.mark.usefixtures("git_and_sh")
def test_an_overlay_takes_the_helpers_of_a_module_that_is_named_for_benchmarks(tmp_path):
    base = {"jmh-benchmarks/pom.xml": "", "jmh-benchmarks/src/main/java/A.java": benchmark("A", "Data.load();")}
    found = laid(tmp_path, base, {"jmh-benchmarks/src/main/java/Data.java": "new"})
    assert found.files == ["jmh-benchmarks/src/main/java/Data.java"]


@pytest.mark.usefixtures("git_and_sh")
def test_an_overlay_leaves_a_products_class_that_seems_to_inherit_benchmarks(tmp_path):
    base = {
        "pom.xml": "",
        "src/test/java/A.java": benchmark("A"),
        "src/main/java/Leaf.java": "package a; class Leaf extends A {}",
    }
    assert (
        laid(tmp_path, base, {"src/main/java/Leaf.java": "package a; class Leaf extends A { int slower; }"}).files == []
    )
