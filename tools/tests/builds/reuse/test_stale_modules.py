"""Which modules are stale, and whose tests are needed, given the effective POMs and the files that changed."""

import io
import zipfile

import pytest

from benchwhy.builds import source_checksums
from benchwhy.builds.job import Job
from benchwhy.builds.maven import effective_pom
from benchwhy.builds.reuse import changed_sources, embedded_paths, needed_tests
from benchwhy.builds.reuse.module_outputs import ReusableModule
from benchwhy.builds.reuse.stale_modules import DonorComparison
from benchwhy.config.settings import BuildSettings

_ALL = {"parent", "one", "two"}


@pytest.fixture
def tree(tmp_path):
    tree = tmp_path / "my cache/builds/0123456789abcdef0123-1/tree"
    for name in ("", "one", "two", "unbuilt"):
        (tree / name).mkdir(parents=True)
        (tree / name / "pom.xml").touch()
    return tree


def plugin(name, setting="", goal="go", phase=""):
    execution = f"<execution><phase>{phase}</phase><goals><goal>{goal}</goal></goals></execution>"
    parts = f"<executions>{execution}</executions><configuration><setting>{setting}</setting></configuration>"
    return f"<build><plugins><plugin><artifactId>{name}</artifactId>{parts}</plugin></plugins></build>"


def compiler(setting):
    return plugin("maven-compiler-plugin", setting)


def modules(tree, **bodies):
    def parse(name, folder, body):
        build = f"<build><testOutputDirectory>{folder}/target/test-classes</testOutputDirectory></build>"
        xml = f"<project><artifactId>{name}</artifactId>{body.replace('TREE', str(tree))}{build}</project>"
        return effective_pom.parse(xml, effective_pom.Context(tree, "", installing=False), folder)

    parent = "<parent><artifactId>parent</artifactId></parent>"
    children = (parse(name, tree / name, parent + body) for name, body in bodies.items())
    return [parse("parent", tree, "<packaging>pom</packaging>"), *children]


def stale(tree, changed, two="", resolved=()):
    reactor = modules(tree, one="", two=two)
    offered = {each.folder: ReusableModule(each.name, each.fingerprint, has_tests=False) for each in reactor}
    offered[tree / "two"].dependencies = set(resolved)
    comparison = DonorComparison(tree, {tree / changed}, offered)
    reasons = comparison.own_reasons(reactor, set())
    comparison.spread(reactor, reasons, set())
    return {each.name for each in reactor if each.folder in reasons}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("one/src/A.java", {"one"}),
        ("unbuilt/src/A.java", set()),
        ("docs/guide.md", set()),
        (".github/workflows/ci.yml", set()),
        ("lombok.config", _ALL),
        ("docs/logo.png", _ALL),
        ("src/notes.md", _ALL),
        (".mvn/jvm.config", _ALL),
        ("shared/schema.json", _ALL),
    ],
)
def test_a_file_makes_its_module_stale_and_a_shared_one_all(tree, changed, expected):
    assert stale(tree, changed) == expected


@pytest.mark.parametrize(
    "two",
    [
        compiler("../one/src"),
        compiler("..\\one\\src"),
        compiler("-Aschema=TREE/one/src/A.java"),
        compiler("-I../one/src"),
        compiler("../*/src/**"),
        compiler("one/src"),
        compiler("file://TREE/one/src"),
        compiler("${session.executionRootDirectory}/one/src"),
        compiler("../one/target/classes"),
        compiler("org.example:one:1"),
        "<properties><protoSourceRoot>TREE/one/src</protoSourceRoot></properties>",
        plugin("git-commit-id-maven-plugin"),
        plugin("scala-maven-plugin", goal="script"),
    ],
)
def test_a_module_that_may_read_a_changed_one_is_stale(tree, two):
    assert stale(tree, "one/src/A.java", two) == {"one", "two"}


@pytest.mark.parametrize(
    "two",
    [
        compiler("-Xlint:all **/*.java https://example.org/one /"),
        "<properties><root>TREE</root></properties>",
        plugin("maven-checkstyle-plugin", "TREE"),
        plugin("maven-antrun-plugin", phase="deploy"),
    ],
)
def test_other_settings_leave_a_module_fresh(tree, two):
    assert stale(tree, "one/src/A.java", two) == {"one"}


def test_a_module_that_gets_a_changed_one_through_a_library_is_stale(tree):
    assert stale(tree, "one/src/A.java", resolved=["library", "one"]) == {"one", "two"}


def test_a_test_jar_is_needed_only_if_it_can_reach_the_benchmarks(tree):
    def uses(name, scope):
        dependency = f"<artifactId>{name}</artifactId><type>test-jar</type><scope>{scope}</scope>"
        return f"<dependencies><dependency>{dependency}</dependency></dependencies>"

    reactor = modules(
        tree,
        bench=uses("direct", "test"),
        direct=uses("indirect", "test"),
        indirect="",
        library=uses("shipped", "compile") + uses("unused", "test") + compiler("../read/target/test-classes"),
        shipped="",
        unused="",
        read="",
    )
    needed = {folder.name for folder in needed_tests.folders(reactor, {tree / "bench"})}
    assert needed == {"bench", "direct", "indirect", "shipped", "read"}


def test_edits_removals_modes_and_all_links_are_changes(tmp_path):
    job = None
    for side, texts in {"base": {"edited": "1", "removed": ""}, "head": {"edited": "2", "added": ""}}.items():
        tree = tmp_path / side / "tree"
        tree.mkdir(parents=True)
        for name, text in {"same": "", "script": "", **texts}.items():
            (tree / name).write_text(text)
        (tree / "script").chmod(0o755 if job else 0o644)
        (tree / "link").symlink_to("edited")
        job = Job(side, tree.parent, tree, tree, None, BuildSettings(), donor=job)
        source_checksums.record(job)
    assert {file.name for file in changed_sources.since_donor(job)} == {"edited", "removed", "added", "script", "link"}


def test_another_builds_path_is_found_in_a_nested_jars_manifest(tree):
    data = f"Home: {tree}".encode().replace(b"0123456", b"0123\r\n 456")
    for name in ("META-INF/MANIFEST.MF", "lib/inner.jar"):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as jar:
            jar.writestr(name, data)
        data = buffer.getvalue()
    (tree / "one/outer.jar").write_bytes(data)
    assert not embedded_paths.leads_elsewhere(tree, tree.parent)
    assert embedded_paths.leads_elsewhere(tree, tree.parent.with_name("another"))
