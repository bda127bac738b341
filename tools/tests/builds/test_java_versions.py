"""The JDKs that a project's files and a failed build ask for."""

from pathlib import Path

import pytest

from benchwhy.builds import java_versions
from benchwhy.builds.gradle import scripts
from benchwhy.builds.java_versions import JavaVersions
from benchwhy.jmh.build import jdk_choice
from benchwhy.model.errors import FailureError
from benchwhy.system import jdk
from benchwhy.system.jdk import Jdk

_MAJORS = (8, 11, 17, 21, 25)


def fitting(versions):
    return [major for major in _MAJORS if major in versions]


@pytest.mark.parametrize(
    ("log", "ran", "expected"),
    [
        ("[ERROR] Fatal error compiling: error: release version 21 not supported -> [Help 1]", 17, [21, 25]),
        ("error: invalid target release: 21", 17, [21, 25]),
        ("error: release version 7 not supported", 25, [8, 11, 17]),
        ("[ERROR] Source option 6 is no longer supported. Use 7 or later.", 17, [8, 11]),
        ("error: invalid source release 21 with --enable-preview", 25, [21]),
        ("Detected JDK version 25 (JAVA_HOME=/j) is not in the allowed range [17,18).", 25, [17]),
        ("Detected JDK Version: 17.0.1 is not in the allowed range [1.8.0,1.9).", 17, [8]),
        ("Detected JDK Version: 1.8.0-402 is not in the allowed range 11.", 8, [11, 17, 21, 25]),
        ("Detected Maven Version: 3.8.7 is not in the allowed range [3.9,).", 17, list(_MAJORS)),
        ("Gradle requires JVM 17 or later to run.", 11, [17, 21, 25]),
        ("> Unsupported class file major version 61", 17, [8, 11]),
        ("java.lang.IllegalAccessError: class a.B cannot access class c.D (in module jdk.compiler)", 17, [8, 11]),
        ("Internal error in maven-bundle-plugin: ConcurrentModificationException", 17, [8, 11]),
        ("class file has wrong version 65.0, should be 61.0", 17, [21, 25]),
        ("error: cannot find symbol, see option 2", 17, list(_MAJORS)),
    ],
)
def test_a_failed_build_tells_which_jdks_would_do(log, ran, expected):
    assert fitting(java_versions.of_failed_build(f"before\n{log}\nafter\n", ran)) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".java-version", "\ufeff21.0\r\n"),
        (".sdkmanrc", "# a\njava=21.0.2-tem"),
        (".tool-versions", "go 1.2\njava temurin-21.0.1+9"),
    ],
)
def test_a_version_managers_file_is_a_preference(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert java_versions.of_version_files([tmp_path / "module", tmp_path]) == JavaVersions(preferred=21)


@pytest.mark.parametrize(
    ("versions", "chosen"),
    [
        (JavaVersions(), 17),
        (JavaVersions(18), 21),
        (JavaVersions(most=16), 11),
        (JavaVersions(preferred=8), 8),
        (JavaVersions(30), 17),
    ],
)
def test_the_nearest_fitting_jdk_is_chosen(versions, chosen):
    installed = [Jdk(Path(str(major)), str(major)) for major in _MAJORS]
    assert versions.choose(installed[2], installed).major == chosen


@pytest.mark.parametrize(
    ("version", "expected"), [("6.9.4", [8, 11]), ("7.6", [8, 11, 17]), ("9.0.0", [17, 21]), ("9.3.1", [17, 21, 25])]
)
def test_the_wrappers_gradle_runs_on_some_jdks(tmp_path, version, expected):
    (tmp_path / "gradle/wrapper").mkdir(parents=True)
    (tmp_path / "gradle/wrapper/gradle-wrapper.properties").write_text(
        f"distributionUrl=https\\://a/gradle-{version}-bin.zip"
    )
    assert fitting(scripts.wrapper_java([tmp_path])) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("sourceCompatibility = targetCompatibility = JavaVersion.VERSION_21", JavaVersions(21)),
        ("// options.release = 25\nsourceCompatibility = '1.8'", JavaVersions()),
        ("options.release.set(21)\nargs += '--enable-preview'", JavaVersions(21, 21)),
        ("kotlin { jvmToolchain(21) }", JavaVersions(toolchain=21)),
    ],
)
def test_a_gradle_script_declares_a_level_or_a_toolchain(tmp_path, script, expected):
    (tmp_path / "build.gradle").write_text(script)
    assert scripts.declared_java(tmp_path, [tmp_path / "bench"]) == [expected]


@pytest.mark.parametrize(
    ("logs", "blamed"),
    [
        ({17: "invalid target release: 21", 21: "cannot find symbol"}, "21"),
        ({17: "Unsupported class file major version 61", 11: "invalid target release: 17"}, "17"),
    ],
    ids=["a fault of its own", "no JDK fits"],
)
def test_the_failure_that_is_shown_is_the_one_to_act_on(tmp_path, monkeypatch, logs, blamed):
    installed = [Jdk(Path(str(major)), str(major)) for major in _MAJORS]
    monkeypatch.setattr(jdk, "installed", lambda: installed)

    def build(chosen):
        (log := tmp_path / chosen.version).write_text(logs[chosen.major])
        raise FailureError("build", "", log, name=chosen.version)

    with pytest.raises(FailureError) as raised:
        jdk_choice.build_with_fitting(installed[2], JavaVersions(), build)
    assert raised.value.failure.facts["name"] == blamed
