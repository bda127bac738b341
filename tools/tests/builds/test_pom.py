"""Reading a POM's artifacts."""

import pytest

from benchwhy.builds.maven import pom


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
    assert pom.build_plan(written(tmp_path, files), tmp_path / "bench").needs == [tmp_path / "util", tmp_path / "api"]
