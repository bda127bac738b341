"""Which modules are stale, and whose tests are needed, given the effective POMs and the files that changed."""

import io
import zipfile

import pytest

from benchwhy.builds import source_checksums
from benchwhy.builds.job import Job
from benchwhy.builds.maven import effective_pom
from benchwhy.builds.reuse import changed_sources, embedded_paths, needed_tests, stale_modules
from benchwhy.builds.reuse.module_outputs import ReusableModule
from benchwhy.builds.reuse.plugins import Reach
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


def ant(tasks):
    return plugin("maven-antrun-plugin", tasks, goal="run")


def modules(tree, trusted=(), **bodies):
    def parse(name, folder, body):
        build = f"<build><testOutputDirectory>{folder}/target/test-classes</testOutputDirectory></build>"
        xml = f"<project><artifactId>{name}</artifactId>{body.replace('TREE', str(tree))}{build}</project>"
        return effective_pom.parse(xml, effective_pom.Context(tree, "", installing=False, trusted=trusted), folder)

    parent = "<parent><artifactId>parent</artifactId></parent>"
    children = (parse(name, tree / name, parent + body) for name, body in bodies.items())
    return [parse("parent", tree, "<packaging>pom</packaging>"), *children]


def stale(tree, changed, two="", resolved=(), trusted=()):
    reactor = modules(tree, trusted, one="", two=two)
    offered = {each.folder: ReusableModule(each.name, each.fingerprint, has_tests=False) for each in reactor}
    offered[tree / "two"].dependencies = set(resolved)
    comparison = DonorComparison(tree, {tree / changed}, offered)
    reasons = stale_modules.unknown_goals(reactor) | comparison.own_reasons(reactor, set())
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
        plugin("xml-maven-plugin", goal="transform"),
        plugin("replacer", "TREE", goal="replace"),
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
        plugin("xml-maven-plugin", "TREE", goal="check-format"),
        plugin("spotless-maven-plugin", "TREE", goal="apply"),
    ],
)
def test_other_settings_leave_a_module_fresh(tree, two):
    assert stale(tree, "one/src/A.java", two) == {"one"}


@pytest.mark.parametrize(
    ("trusted", "expected"),
    [
        ("maven-antrun-plugin", {"one"}),
        ("maven-antrun-plugin:run", {"one"}),
        ("antrun:run", {"one"}),
        ("antrun:other", {"one", "two"}),
        ("ant", {"one", "two"}),
    ],
)
def test_a_plugin_or_one_of_its_goals_can_be_trusted(tree, trusted, expected):
    assert stale(tree, "one/src/A.java", ant('<mkdir dir="target/made"/>'), trusted=[trusted]) == expected


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ('<copy file="TREE/one/src/A.java"/>', {"one", "two"}),
        ('<property name="from" value="../one"/><copy file="${from}/src/A.java"/>', {"one", "two"}),
        ('<property name="outDir" value="TREE/two/target"/><mkdir dir="${outDir}"/>', {"one"}),
    ],
)
def test_what_a_trusted_plugins_settings_name_is_still_an_input(tree, tasks, expected):
    assert stale(tree, "one/src/A.java", ant(tasks), trusted=["antrun"]) == expected


def test_a_trusted_script_gets_the_tests_only_if_it_asks_for_their_class_path(tree):
    bodies = {"quiet": ant("<echo/>"), "asks": ant('<java classpathref="maven.test.classpath"/>'), "bench": ""}
    for trusted, expected in (([], {"quiet", "asks", "bench"}), (["antrun"], {"asks", "bench"})):
        needed = needed_tests.folders(modules(tree, trusted, **bodies), {tree / "bench"})
        assert {folder.name for folder in needed} == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (compiler("-Xlint:all"), Reach.API),
        (plugin("maven-bundle-plugin", goal="manifest"), Reach.API),
        (ant('<copy file="a" tofile="b"/>'), Reach.API),
        (plugin("dependency", "<includeArtifactIds>a</includeArtifactIds>", "unpack-dependencies"), Reach.API),
        (compiler("-Xplugin:ErrorProne"), Reach.CODE),
        (compiler("<annotationProcessorPaths/>"), Reach.CODE),
        (plugin("maven-shade-plugin"), Reach.CODE),
        (plugin("dependency", goal="unpack-dependencies"), Reach.EVERYTHING),
        (plugin("maven-bundle-plugin", goal="bundle"), Reach.EVERYTHING),
        (plugin("kotlin-maven-plugin", goal="compile"), Reach.EVERYTHING),
        (plugin("exec-maven-plugin", goal="java"), Reach.EVERYTHING),
        (ant('<java classpathref="maven.compile.classpath"/>'), Reach.EVERYTHING),
        (ant('<unzip src="${org.example:one:jar}"/>'), Reach.EVERYTHING),
        (ant('<ant antfile="build.xml"/>'), Reach.EVERYTHING),
    ],
)
def test_only_some_goals_read_no_more_of_a_dependency_than_its_api(tree, body, expected):
    assert modules(tree, one=body)[1].reach is expected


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


@pytest.mark.parametrize("written", ["linux", "${os.detected.name}"])
@pytest.mark.parametrize(("goal", "expected"), [("jar", {"bench"}), ("test-jar", {"bench", "native"})])
def test_a_classifier_needs_tests_unless_it_is_that_of_a_jar_of_main_classes(tree, written, goal, expected):
    classifier = "<classifier>linux</classifier>"
    makes = plugin("maven-jar-plugin", goal=goal).replace(
        "</goals>", f"</goals><configuration><classifier>{written}</classifier></configuration>"
    )
    uses = f"<dependencies><dependency><artifactId>native</artifactId>{classifier}</dependency></dependencies>"
    needed = needed_tests.folders(modules(tree, native=makes, bench=uses), {tree / "bench"})
    assert {folder.name for folder in needed} == expected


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
