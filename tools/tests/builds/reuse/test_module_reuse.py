"""What the second side takes from the first, and which tests are compiled. Maven and Gradle are real."""

import os
import re
import zipfile
from pathlib import Path

import pytest

from benchwhy.builds import progress, side_builds, source
from benchwhy.builds.modules import BenchmarkFile, Module
from benchwhy.builds.side_builds import BuildSpec
from benchwhy.builds.tools.interface import build_tools
from benchwhy.config.settings import BuildSettings
from benchwhy.jvm import classpath
from benchwhy.system import jdk
from dev.scratch import SAMPLE, Scratch
from tests.support import projects
from tests.support.toolchains import need_programs

pytestmark = pytest.mark.live
_PARENT = "<groupId>dev.benchwhy.sample</groupId><artifactId>sample-parent</artifactId><version>1.0-SNAPSHOT</version>"
_TEST_JAR = "<plugin><artifactId>maven-jar-plugin</artifactId>{}</plugin>".format(
    "<executions><execution><goals><goal>test-jar</goal></goals></execution></executions>"
)
_ANT = "<artifactId>maven-antrun-plugin</artifactId><version>3.1.0</version>"
_TESTS = "<type>test-jar</type><scope>test</scope>"


def uses(name, more=""):
    return f"<dependency>{_PARENT.replace('sample-parent', name)}{more}</dependency>"


def plugin(name, goal, configuration):
    execution = f"<phase>process-resources</phase><goals><goal>{goal}</goal></goals>"
    execution += f"<configuration>{configuration}</configuration>"
    return f"<plugin>{name}<executions><execution>{execution}</execution></executions></plugin>"


def copies(folder, target):
    configuration = f"<outputDirectory>{target}</outputDirectory>"
    configuration += f"<resources><resource><directory>{folder}</directory></resource></resources>"
    return plugin("<artifactId>maven-resources-plugin</artifactId>", "copy-resources", configuration)


def resources(folder, more=""):
    return f"<resources><resource><directory>{folder}</directory>{more}</resource></resources>"


def module(name, dependencies="", build="", body='"old"', test=None):
    """Return a module's files. Its one class is named like it, and has the constant VALUE."""
    pom = f"<project><modelVersion>4.0.0</modelVersion><parent>{_PARENT}</parent><artifactId>{name}</artifactId>"
    files = {
        f"{name}/pom.xml": f"{pom}<dependencies>{dependencies}</dependencies><build>{build}</build></project>",
        f"{name}/src/main/java/{name}.java": f"class {name} {{ static final String VALUE = {body}; }}",
    }
    return files | ({f"{name}/src/test/java/{name}Test.java": f"class {name}Test {test}"} if test else {})


def reactor(folder, files):
    """Commit the files under the sample's parent POM."""
    listed = "".join(f"<module>{Path(name).parent}</module>" for name in files if name.endswith("/pom.xml"))
    parent = re.sub(r"(?s)(?<=<modules>).*(?=</modules>)", listed, (SAMPLE / "pom.xml").read_text())
    for name, text in {"pom.xml": parent, "README.md": "old", **files}.items():
        (folder / "seed" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "seed" / name).write_text(text)
    return Scratch.copy_of(folder / "seed", folder / "project")


class Side:
    def __init__(self, built):
        self.job = built.job
        self.classpath = list(map(Path, (built.job.entry / "classpath").read_text().splitlines()))
        self.log = built.job.log.read_text()
        self.compiled = set(re.findall(r":compile \(default-compile\) @ (\S+)", self.log))
        self.compiled_tests = set(re.findall(r":testCompile \(default-testCompile\) @ (\S+)", self.log))

    def read(self, name):
        [entry] = [entry for entry in self.classpath if classpath.holds([entry], name)]
        assert entry.is_relative_to(self.job.entry)
        return ((entry if entry.is_dir() else zipfile.Path(entry)) / name).read_bytes()


@pytest.fixture
def build(monkeypatch):
    """Builds the module `bench` of some refs together, as a new run would."""

    def run(project, *refs, tool="maven", files=(), **settings):
        def make(job):
            [output] = build_tools()[tool].build(
                job, [Module("bench", tool, [BenchmarkFile(file, []) for file in files])]
            )
            (job.entry / "classpath").write_text("\n".join(map(str, output.classpath)))
            return []

        monkeypatch.setattr(progress, "_INTERVAL_SECONDS", 0)
        sources = [source.at_commit(project.folder, ref, project.git("rev-parse", ref)) for ref in refs]
        specs = [BuildSpec(each, BuildSettings(**settings), jdk.find(), None, make, opaque=False) for each in sources]
        return list(map(Side, side_builds.build_sides(specs, os.urandom(8).hex())))

    return run


def test_only_the_modules_that_a_change_can_reach_are_built_again(build, tmp_path, capsys):
    libraries = ("edited", "inliner", "reader", "located", "emptied", "idle", "fixtures")
    project = reactor(
        tmp_path / "my folder",
        module("edited")
        | module("inliner", uses("edited"), body="edited.VALUE")
        | module("reader", build=resources("../edited/data"))
        | module("located", build=resources("data", "<filtering>true</filtering>"))
        | module("emptied")
        | module("unused", build=f"<plugins>{_TEST_JAR}</plugins>", test="does not compile")
        | module("idle", uses("unused", _TESTS), test="does not compile")
        | module("fixtures", build=f"<plugins>{_TEST_JAR}</plugins>", test="{}")
        | module("bench", "".join(map(uses, libraries)) + uses("fixtures", _TESTS), test="extends fixturesTest {}")
        | {"edited/data/table.txt": "old", "located/data/home.txt": "${project.basedir}"}
        | {"emptied/src/main/resources/gone.txt": ""},
    )
    base = build(project, "main")[0]
    assert base.compiled_tests == {"fixtures", "bench"}
    assert "Module 10 of 10: bench" in capsys.readouterr().err

    (project.folder / "emptied/src/main/resources/gone.txt").unlink()
    project.branch("head", {name: {"old": "new"} for name in ("edited.java", "table.txt", "README.md")})
    head = build(project, "main", "head")[1]
    assert head.compiled == {"edited", "inliner", "reader", "located", "emptied", "bench"}
    said = capsys.readouterr().err
    assert "Modules that come from the cached build of main: 3 of 9" in said
    assert "Built again, because their files or settings changed: edited, emptied" in said
    assert "Built again, because they may read edited/data/table.txt, which changed: reader" in said
    assert "Built again, because the other side has no output that can be copied: located" in said
    assert "trusted_plugins" not in said
    assert "inliner is built again, because it uses edited" in head.log
    assert b"new" in head.read("inliner.class")
    assert head.read("table.txt") == b"new"
    assert head.read("home.txt") == bytes(head.job.tree / "located")
    assert not classpath.holds(head.classpath, "gone.txt")
    for name in ("idle.class", "fixturesTest.class"):
        assert head.read(name) == base.read(name)


def test_without_reuse_each_side_is_built_in_full_and_no_shortened_build_is_taken_from_the_cache(build, tmp_path):
    project = reactor(tmp_path, module("library", test="{}") | module("bench", uses("library")))
    project.branch("head", {"bench.java": {"old": "new"}})
    shortened = build(project, "main", "head")
    assert (shortened[1].compiled, shortened[1].compiled_tests) == ({"bench"}, {"bench"})

    full = build(project, "main", "head", reuse=False)
    assert {side.job.entry for side in full}.isdisjoint(side.job.entry for side in shortened)
    for side in full:
        assert side.compiled == side.compiled_tests == {"library", "bench"}


def test_a_module_that_starts_to_write_into_a_reused_one_makes_a_full_build(build, tmp_path, capsys):
    project = reactor(
        tmp_path,
        module("writer")
        | module("library")
        | module("bench", uses("writer") + uses("library"))
        | {"writer/data/a": ""},
    )
    writes = f"<build><plugins>{copies('data', '../library/target/classes')}</plugins>"
    project.branch("head", {"writer/pom.xml": {"<build>": writes}})
    head = build(project, "main", "head")[1]
    assert "The shortened build of head did not work" in capsys.readouterr().err
    assert classpath.holds(head.classpath, "a")


def test_a_file_outside_the_tree_is_an_input_of_the_cached_build(build, tmp_path):
    outside = tmp_path / "team.properties"
    filtered = resources("data", "<filtering>true</filtering>") + f"<filters><filter>{outside}</filter></filters>"
    project = reactor(tmp_path, module("bench", build=filtered) | {"bench/data/cost.txt": "${cost}"})
    outside.write_text("cost=1")
    [first], [again] = build(project, "main"), build(project, "main")
    assert (first.read("cost.txt"), again.job.entry) == (b"1", first.job.entry)
    outside.write_text("cost=50")
    assert build(project, "main")[0].read("cost.txt") == b"50"


def test_a_module_that_runs_a_program_is_built_on_each_side_and_in_each_run(build, tmp_path):
    name = "<groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.5.0</version>"
    runs = plugin(name, "exec", "<executable>sh</executable><commandlineArgs>generate.sh</commandlineArgs>")
    script = "mkdir -p target/classes && cp ../bench/cost.txt target/classes"
    project = reactor(
        tmp_path,
        module("library", build=f"<plugins>{runs}</plugins>")
        | module("bench", uses("library"))
        | {"library/generate.sh": script, "bench/cost.txt": "old"},
    )
    project.branch("head", {"cost.txt": {"old": "new"}})
    base, head = build(project, "main", "head")
    assert (base.read("cost.txt"), head.read("cost.txt")) == (b"old", b"new")
    assert not head.job.external.are_current()


def test_a_check_runs_on_neither_side_and_makes_no_module_stale(build, tmp_path):
    name = "<groupId>org.codehaus.mojo</groupId><artifactId>xml-maven-plugin</artifactId><version>1.0.2</version>"
    checks = f"<plugins>{plugin(name, 'check-format', '')}</plugins>"
    files = module("library", build=checks) | module("bench", uses("library"), checks)
    project = reactor(tmp_path, files | {"library/crooked.xml": "<a>\n       <b/>\n </a>"})
    base, head = build(project, "main", project.branch("head", {"bench.java": {"old": "new"}}))
    assert "check-format" not in base.log + head.log
    assert head.compiled == {"bench"}


def test_a_trusted_script_is_run_once_for_both_sides_and_for_later_commits(build, tmp_path, capsys):
    stamp = '<exec executable="git" output="target/classes/stamp"><arg line="rev-parse HEAD"/></exec>'
    runs = plugin(_ANT, "run", f'<target><mkdir dir="target/classes"/>{stamp}</target>')
    project = reactor(
        tmp_path, module("library", build=f"<plugins>{runs}</plugins>") | module("bench", uses("library"))
    )
    project.branch("head", {"bench.java": {"old": "new"}})
    assert build(project, "main", "head")[1].compiled == {"library", "bench"}
    said = capsys.readouterr().err
    assert "Built again, because maven-antrun-plugin:run may read anything: library" in said
    assert 'trusted_plugins = ["maven-antrun-plugin:run"]' in said

    trusted = ["maven-antrun-plugin:run"]
    base, head = build(project, "main", "head", trusted_plugins=trusted)
    assert head.compiled == {"bench"}
    assert head.read("stamp") == base.read("stamp")
    later = project.git("commit-tree", "-p", "main", "-m", "Nothing", "main^{tree}")
    assert build(project, later, trusted_plugins=trusted)[0].job.entry == base.job.entry


def test_a_module_that_only_compiles_against_an_unchanged_api_is_not_built_again(build, tmp_path, capsys):
    shades = plugin("<artifactId>maven-shade-plugin</artifactId>", "shade", "").replace("process-resources", "package")
    users = ("caller", "indirect", "packer", "tested", "hidden", "scripted")
    project = reactor(
        tmp_path,
        module("library", body='"old".trim()')
        | module("caller", uses("library"), body="library.VALUE")
        | module("indirect", uses("caller"), body="caller.VALUE")
        | module("packer", uses("library"), f"<plugins>{shades}</plugins>")
        | module("tested", uses("library", "<scope>test</scope>"), f"<plugins>{shades}</plugins>")
        | module("scripted", uses("library"), f"<plugins>{plugin(_ANT, 'run', '<target/>')}</plugins>")
        | module("hidden", uses("library"), body='"a"; int secret')
        | module("bench", "".join(map(uses, users))),
    )
    project.branch("head", {"library.java": {'"old".trim()': '"new".trim(); private int secret'}})
    head = build(project, "main", "head")[1]
    assert head.compiled == {"library", "packer", "hidden", "scripted"}
    said = capsys.readouterr().err
    assert "Built again, because they use a module that is built again: packer" in said
    assert "Built again, because maven-antrun-plugin:run may read anything: scripted" in said
    assert "Not built again, because no API that they use has changed: caller, indirect, tested and 1 more" in said
    assert head.read("caller.class")
    assert head.read("bench.class")


def test_a_module_is_built_again_if_its_processor_runs_changed_code(build, tmp_path):
    processor = _PROCESSOR.replace('Files.readAllLines(Paths.get("other/data/rounds.txt")).get(0)', "library.VALUE")
    # It leaves no source behind that would give it away.
    output = 'createResource(javax.tools.StandardLocation.CLASS_OUTPUT, "", "made.txt")'
    unprocessed = "<artifactId>maven-compiler-plugin</artifactId><configuration><proc>none</proc></configuration>"
    project = reactor(
        tmp_path,
        module("library", body='"old".trim()')
        | module("tool", uses("library"), f"<plugins><plugin>{unprocessed}</plugin></plugins>")
        | module("bench", uses("tool"))
        | {"tool/src/main/java/Generator.java": processor.replace('createSourceFile("Made")', output)}
        | {"tool/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "Generator"},
    )
    head = build(project, "main", project.branch("head", {"library.java": {"old": "new"}}))[1]
    assert b"new" in head.read("made.txt")


def test_a_separate_library_is_reused_and_still_installed(build, tmp_path):
    project = projects.make("beside", tmp_path / "project")
    project.branch("head", {"seed.txt": {"seed": "other"}})
    base, head, slower = build(project, "main", "head", "slower")
    assert len(head.compiled) == 1
    mixer = "org/example/mix/Mixer.class"
    assert base.read(mixer) == head.read(mixer) != slower.read(mixer)


def test_gradle_takes_unchanged_tasks_from_the_other_side(build, tmp_path, capsys):
    need_programs("gradle")
    project = projects.make("gradle-plugin", tmp_path / "project")
    with (project.folder / "settings.gradle").open("a") as settings:
        print(f"buildCache {{ local {{ directory = '{tmp_path}/users' }} }}", file=settings)
    project.commit("Keep a cache")
    project.branch("head", projects.TRIPLED)
    files = ["bench/src/jmh/java/org/example/mix/bench/MixBenchmark.java"]
    base, head = build(project, "main", "head", tool="gradle", files=files)
    assert "FROM-CACHE" not in base.log
    assert "> Task :bench:compileJmhJava FROM-CACHE" in head.log
    assert base.read("org/example/mix/Mixer.class") != head.read("org/example/mix/Mixer.class")
    assert re.search(
        r"Task \d+ of \d+: :.*Tasks that come from the cached build of main", capsys.readouterr().err, re.DOTALL
    )
    assert not (tmp_path / "users").exists()


_PROCESSOR = """
import java.nio.file.*;
import java.util.Set;
import javax.annotation.processing.*;
import javax.lang.model.element.TypeElement;

@SupportedAnnotationTypes("*")
public class Generator extends AbstractProcessor {
    private boolean done;

    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        if (!done) {
            done = true;
            try (java.io.Writer out = processingEnv.getFiler().createSourceFile("Made").openWriter()) {
                String text = Files.readAllLines(Paths.get("other/data/rounds.txt")).get(0);
                out.write("class Made { static final String ROUNDS = \\"" + text + "\\"; }");
            } catch (java.io.IOException error) {
                throw new RuntimeException(error);
            }
        }
        return false;
    }
}
"""


@pytest.mark.parametrize("name", ["rounds.txt", "Rounds.java"])
def test_generated_code_is_made_again_from_a_file_that_no_pom_names(build, tmp_path, name):
    compiler = "<artifactId>maven-compiler-plugin</artifactId><configuration><annotationProcessors>"
    compiler += "<annotationProcessor>Generator</annotationProcessor></annotationProcessors></configuration>"
    project = reactor(
        tmp_path,
        module("processor")
        | module("other")
        | module("user", uses("processor"), f"<plugins><plugin>{compiler}</plugin></plugins>")
        | module("bench", uses("user") + uses("other"))
        | {"processor/src/main/java/Generator.java": _PROCESSOR.replace("rounds.txt", name)}
        | {f"other/data/{name}": "few rounds"},
    )
    head = build(project, "main", project.branch("head", {name: {"few": "many"}}))[1]
    assert b"many rounds" in head.read("Made.class")
    assert head.compiled == {"other", "user", "bench"}


def test_gradle_runs_a_processor_again_that_reads_an_undeclared_source(build, tmp_path):
    need_programs("gradle")
    path = 'processingEnv.getOptions().get("root"), "Rounds.java"'
    files = {
        "settings.gradle": "include 'processor', 'bench'",
        "processor/build.gradle": "apply plugin: 'java'",
        "processor/src/main/java/Generator.java": _PROCESSOR.replace('"other/data/rounds.txt"', path),
        "processor/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "Generator",
        # Unlike a compiler's argument, one from a provider with no inputs is no part of the cache's key.
        "bench/build.gradle": "apply plugin: 'java'\ndependencies { annotationProcessor project(':processor') }\n"
        "class Root implements CommandLineArgumentProvider {\n"
        "    @Internal String folder\n"
        "    Iterable<String> asArguments() { ['-Aroot=' + folder] }\n"
        "}\n"
        "compileJava.options.compilerArgumentProviders.add(new Root(folder: rootDir.path))",
        "bench/src/main/java/A.java": "class A {}",
        "Rounds.java": "few rounds",
    }
    project = reactor(tmp_path, files)
    project.branch("head", {"Rounds.java": {"few": "many"}})
    head = build(project, "main", "head", tool="gradle", files=["bench/src/main/java/A.java"])[1]
    assert "> Task :processor:compileJava FROM-CACHE" in head.log
    assert b"many rounds" in head.read("Made.class")
