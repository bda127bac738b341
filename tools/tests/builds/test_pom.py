"""What is read from POMs, and written into them."""

import pytest

from benchwhy.builds.maven import declared_java, pinned_versions, pom
from benchwhy.builds.maven.build_plan import Planner


def test_artifacts_named_with_a_property_are_kept_private(tmp_path):
    (tmp_path / "pom.xml").write_text(
        "<project><parent><groupId>a.b</groupId></parent><artifactId>core_${scala}</artifactId>"
        "<properties><scala>2.12</scala></properties>"
        "<profiles><profile><properties><scala>2.13</scala></properties></profile></profiles></project>"
    )
    assert pom.project_artifacts(tmp_path, {"scala": 3}) == {f"a.b:core_{each}" for each in ("2.12", "2.13", "3")}


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("GBK", "gbk", "性能"),
        ("GB2312", "gbk", "镕"),
        ("UTF-8", "latin-1", "José"),
        ("UTF-16", "utf-16", "性能"),
        ("UTF-8", "utf-8-sig", "Laugst&oslash;l&nbsp;<Xlint:all/>"),
    ],
)
def test_a_pom_that_maven_accepts_is_read(tmp_path, declared, encoding, text):
    (tmp_path / "pom.xml").write_text(
        f'<?xml version="1.0" encoding="{declared}"?><project><name>{text}</name>'
        "<groupId><!-- ours -->a.b</groupId><artifactId>core</artifactId></project>",
        encoding=encoding,
    )
    assert pom.project_artifacts(tmp_path, {}) == {"a.b:core"}


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def project_pom(name, *needs, group="g"):
    needed = "".join(f"<dependency><groupId>g</groupId><artifactId>{each}</artifactId></dependency>" for each in needs)
    return f"<project><groupId>{group}</groupId><artifactId>{name}</artifactId>{needed}</project>"


def test_separate_projects_are_installed_in_the_order_of_their_needs(tmp_path):
    files = {
        "bench/pom.xml": project_pom("bench", "api"),
        "api/pom.xml": project_pom("api", "util"),
        "util/pom.xml": project_pom("util"),
        "namesake/pom.xml": project_pom("api", group="other"),
        "unused/pom.xml": project_pom("unused", "api"),
        "broken/pom.xml": "<project",
    }
    steps = Planner(written(tmp_path, files), {}).steps([tmp_path / "bench"])
    assert [(step.top.folder.name, step.is_installed) for step in steps] == [
        ("util", True),
        ("api", True),
        ("bench", False),
    ]


def test_a_module_that_a_plugin_unpacks_is_built_too(tmp_path):
    item = "<artifactItem><groupId>g</groupId><artifactId>java9</artifactId></artifactItem>"
    modules = "".join(f"<module>{name}</module>" for name in ("java9", "api", "unused", "bench"))
    files = {
        "pom.xml": f"<project><modules>{modules}</modules></project>",
        "java9/pom.xml": project_pom("java9"),
        "api/pom.xml": project_pom("api").replace("</project>", f"{configured('dependency', item)}</project>"),
        "unused/pom.xml": project_pom("unused"),
        "bench/pom.xml": project_pom("bench", "api"),
    }
    [step] = Planner(written(tmp_path, files), {}).steps([tmp_path / "bench"])
    assert [each.folder.name for each in step.selected] == ["java9", "bench"]


def depending(*dependencies, more=""):
    listed = "".join(
        f"<dependency><groupId>g</groupId><artifactId>{name}</artifactId>"
        f"{version and f'<version>{version}</version>'}</dependency>"
        for name, version in dependencies
    )
    return f"<project xmlns='urn:pom'><version>1</version><dependencies>{listed}</dependencies>{more}</project>"


@pytest.mark.parametrize(
    ("dependencies", "kept", "properties", "versions"),
    [
        ([("lib", "0.9")], [], {}, ["2"]),
        ([("lib", "")], [], {}, ["2"]),
        ([("lib", "${project.version}"), ("other", "${project.version}")], [], {}, ["2", "${project.version}"]),
        ([("lib", "${v}")], [], {"v": "2"}, ["${v}"]),
        ([("lib", "${v}"), ("other", "${v}")], [], {}, ["2", "${v}"]),
        ([("lib", "${v}")], ["v"], {}, ["${v}"]),
    ],
)
def test_a_pinned_library_gets_the_version_that_was_built(tmp_path, dependencies, kept, properties, versions):
    written(tmp_path, {"pom.xml": depending(*dependencies, more="<properties><v>0.9</v></properties>")})
    built = {pom.Coordinates("g", "lib"): "2"}
    assert pinned_versions.repin([Planner(tmp_path, {}).pom(tmp_path)], built, kept) == properties
    assert pom.texts(pom.read_xml(tmp_path / "pom.xml"), "dependencies/dependency/version") == versions


def configured(plugin, configuration):
    plugin = f"<artifactId>maven-{plugin}-plugin</artifactId><configuration>{configuration}</configuration>"
    return f"<build><plugins><plugin>{plugin}</plugin></plugins></build>"


@pytest.mark.parametrize(
    ("parent", "own", "fitting"),
    [
        ("", "", [8, 11, 17, 21, 25]),
        ("<properties><j>21</j><maven.compiler.release>${j}</maven.compiler.release></properties>", "", [21, 25]),
        (
            configured("compiler", "<release>21</release>"),
            configured("compiler", "<release>8</release>"),
            [11, 17, 21, 25],
        ),
        ("", configured("compiler", "<source>1.7</source><target>1.7</target>"), [8, 11, 17]),
        ("", configured("compiler", "<source>21</source><compilerArgs><a>--enable-preview</a></compilerArgs>"), [21]),
        (
            configured(
                "enforcer", "<rules><requireJavaVersion><version>[17,18)</version></requireJavaVersion></rules>"
            ),
            "",
            [17],
        ),
    ],
)
def test_the_jdks_that_a_module_declares(tmp_path, parent, own, fitting):
    files = {
        "pom.xml": f"<project><artifactId>top</artifactId><packaging>pom</packaging>{parent}"
        "<modules><module>m</module></modules></project>",
        "m/pom.xml": f"<project><parent><artifactId>top</artifactId></parent><artifactId>m</artifactId>{own}</project>",
    }
    [versions] = declared_java.of_modules(written(tmp_path, files), [tmp_path / "m"])
    assert [major for major in (8, 11, 17, 21, 25) if major in versions] == fitting


def test_a_released_parent_becomes_the_one_that_was_built(tmp_path):
    parent = "<parent><groupId>g</groupId><artifactId>top</artifactId><version>1</version></parent>"
    written(tmp_path, {"pom.xml": depending(more=parent)})
    pinned_versions.repin([Planner(tmp_path, {}).pom(tmp_path)], {pom.Coordinates("g", "top"): "2"}, [])
    assert pom.text(pom.read_xml(tmp_path / "pom.xml"), "parent/version") == "2"
