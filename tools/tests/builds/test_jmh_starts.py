"""The flags and options with which Maven's plugins start JMH, and the executions that a build leaves out."""

import pytest

from benchwhy.builds.maven import jmh_starts, pom
from benchwhy.builds.maven.jmh_starts import Start

EXEC = "exec-maven-plugin"
MAIN = "org.openjdk.jmh.Main"


def plugin(name, settings, phase="", goal="exec"):
    execution = f"<execution><phase>{phase}</phase><goals><goal>{goal}</goal></goals></execution>"
    return (
        f"<plugin><artifactId>{name}</artifactId><configuration>{settings}</configuration>"
        f"<executions>{execution}</executions></plugin>"
    )


def part(*plugins, tag="project", properties=""):
    build = f"<build><plugins>{''.join(plugins)}</plugins></build>"
    return pom.parse_xml(f"<{tag}><properties>{properties}</properties>{build}</{tag}>".encode())


def line(text):
    return f"<commandlineArgs>{text}</commandlineArgs>"


@pytest.fixture
def module(tmp_path):
    (sources := tmp_path / "src/main/java/a").mkdir(parents=True)
    (sources / "Launch.java").write_text("import org.openjdk.jmh.runner.Runner;")
    (sources / "Generate.java").write_text("class Generate { }")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "settings", "flags", "options"),
    [
        (
            EXEC,
            line(f"-Da='b c' --add-opens m/p=ALL-UNNAMED -cp %classpath {MAIN} Some -f 2 -wi 3 -prof gc -p n=1,2"),
            {"inherited": ["-Da=b c", "--add-opens=m/p=ALL-UNNAMED"]},
            ["-wi", "3", "-p", "n=1,2"],
        ),
        (EXEC, line("-Xmx1g -jar target/benchmarks.jar -t ${unknown}"), {"inherited": ["-Xmx1g"]}, []),
        (EXEC, line("${unknown} -Dk=${known} -cp x a.Launch -t 2"), {"inherited": ["-Dk=value"]}, []),
        (
            EXEC,
            f"<mainClass>{MAIN}</mainClass><arguments><a>-jvmArgsAppend</a><a>-Da -Db</a></arguments>",
            {"jvmArgsAppend": ["-Da", "-Db"]},
            [],
        ),
        (
            "maven-antrun-plugin",
            f'<target><java classname="{MAIN}"><jvmarg line="-Da -Db"/><sysproperty key="c" value="d"/>'
            '<arg value="-t"/><arg value="2"/></java></target>',
            {"inherited": ["-Da", "-Db", "-Dc=d"]},
            ["-t", "2"],
        ),
        ("jmh-maven-plugin", "<jvmArgs><a>-Da</a><a>-Db</a></jvmArgs>", {"jvmArgs": ["-Da", "-Db"]}, []),
    ],
)
def test_the_flags_and_options_of_a_plugin_that_starts_jmh_are_taken(module, name, settings, flags, options):
    tests = plugin("maven-surefire-plugin", "<argLine>-Dtests</argLine>")
    start = jmh_starts.of([part(tests, plugin(name, settings))], {"known": "value"}, module, is_among_tests=True)
    assert start == Start(name, flags, options)


def test_a_profile_that_starts_jmh_has_its_own_properties(module):
    profile = part(plugin(EXEC, line(f"-Xmx${{heap}} {MAIN}")), tag="profile", properties="<heap>2g</heap>")
    start = jmh_starts.of([part(), profile], {"heap": "1g"}, module, is_among_tests=False)
    assert start.flags == {"inherited": ["-Xmx2g"]}


@pytest.mark.parametrize(
    ("is_among_tests", "is_launched", "expected"),
    [(False, False, None), (True, False, ["-Da"]), (False, True, ["-Da", "-javaagent:a.jar"])],
)
def test_the_flags_of_tests_count_if_the_benchmarks_are_among_them(module, is_among_tests, is_launched, expected):
    if is_launched:
        (module / "src/main/java/a/SpeedTest.java").write_text("import org.openjdk.jmh.runner.*; @Test")
    model = part(plugin("maven-surefire-plugin", "<argLine>@{argLine} -ea\n-Da -javaagent:a.jar</argLine>"))
    assert jmh_starts.of([model], {}, module, is_among_tests=is_among_tests).flags.get("inherited") == expected


@pytest.mark.parametrize(
    ("written", "is_left_out"),
    [
        (plugin(EXEC, line(f"-cp x {MAIN}"), "compile"), True),
        (plugin(EXEC, "<mainClass>a.Launch</mainClass>", "process-classes"), True),
        (plugin(EXEC, "<executable>./run-benchmarks.sh</executable>", "package"), True),
        (plugin(EXEC, "<executable>make</executable>", "test"), True),
        (plugin("maven-antrun-plugin", '<target><java jar="target/jmh.jar"/></target>', "package"), True),
        (plugin("jmh-maven-plugin", "", goal="benchmark"), True),
        (plugin("maven-surefire-plugin", "<skipTests>false</skipTests>", "test"), True),
        (plugin("maven-surefire-plugin", "", "test"), False),
        (plugin("jmh-maven-plugin", "", goal="generate"), False),
        (plugin(EXEC, "<mainClass>a.Generate</mainClass>", "package"), False),
        (plugin(EXEC, "<executable>make-benchmark-data</executable>", "generate-resources"), False),
        (plugin(EXEC, line("-jar tools/jmh-generator-bytecode.jar"), "process-classes"), False),
        (plugin(EXEC, "<mainClass>org.openjdk.jmh.generators.bytecode.JmhBytecodeGenerator</mainClass>"), False),
    ],
)
def test_an_execution_that_runs_benchmarks_is_left_out_however_it_is_bound(module, written, is_left_out):
    element = pom.parse_xml(written.encode())
    assert jmh_starts.runs_benchmarks(element, *pom.find(element, "executions/execution"), module) == is_left_out
