"""Which library a class belongs to, in plain jars and in one that holds them all."""

import zipfile

import pytest

from benchwhy.jmh.explain import libraries
from benchwhy.model.findings import Dependency

CORE, BIND = "com.acme.json:json-core", "com.acme.json:json-bind"
CLASSES = ("com/acme/json/core/Parser.class", "com/acme/json/bind/Mapper.class", "org/other/Tool.class")


def jar(file, versions, classes=CLASSES):
    with zipfile.ZipFile(file, "w") as archive:
        for artifact, version in versions.items():
            archive.writestr(
                f"META-INF/maven/{artifact.replace(':', '/')}/pom.properties", f"#\r\nversion={version}\r\n"
            )
        for name in classes:
            archive.writestr(name, "")
    return file


@pytest.mark.parametrize(
    ("owner", "expected"),
    [
        ("com.acme.json.bind.Mapper", Dependency(BIND, "1.0", "1.1")),
        ("com.acme.json.core.Parser", None),
        ("org.other.Tool", None),
    ],
)
def test_in_a_jar_of_several_the_package_decides(tmp_path, owner, expected):
    base, head = (jar(tmp_path / f"{version}.jar", {CORE: "1.0", BIND: version}) for version in ("1.0", "1.1"))
    assert libraries.upgraded([tmp_path, base], [tmp_path, head], owner) == expected


def test_a_jar_without_mavens_files_goes_by_its_name_even_for_a_new_class(tmp_path):
    base, head = jar(tmp_path / "log4j-api-2.9.jar", {}, ()), jar(tmp_path / "log4j-api-2.10-rc1.jar", {})
    assert libraries.upgraded([base], [head], "org.other.Tool") == Dependency("log4j-api", "2.9", "2.10-rc1")
