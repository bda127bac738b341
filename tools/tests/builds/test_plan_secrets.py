"""A build that holds a secret stays out of a plan. Every value here is made up."""

import base64
import gzip
import io
import json
import tarfile
import zipfile
from urllib.parse import quote_plus
from xml.sax.saxutils import escape

import pytest

from benchwhy.builds import known_secrets, packed_files
from benchwhy.builds.secret_search import Search, Sources
from benchwhy.changes import folders
from tests.support import projects

SECRET = 'made:up&"x\\é 7<MADEUP'


def jar(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tar_gz(name, content):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return gzip.compress(data.getvalue())


def holder(folder, secret, made, sources=None):
    sources = sources or {}
    for name, content in (sources | made).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    before = Sources(folder, {name: folders.checksum(folder / name) for name in sources})
    return Search([secret]).first_holder([(name, folder / name) for name in sources | made], before)


@pytest.mark.parametrize(
    "content",
    [
        SECRET.encode(),
        SECRET.encode("latin-1"),
        SECRET.encode("utf-16"),
        SECRET.encode("utf-16-be"),
        rb'a=made\:up&"x\\\u00E9\ 7<MADEUP',
        json.dumps(SECRET).encode(),
        escape(SECRET, {'"': "&quot;"}).encode("ascii", "xmlcharrefreplace"),
        quote_plus(SECRET).encode(),
        *(base64.b64encode(f"{user}:{SECRET}.".encode()) for user in ("a", "ab", "abc")),
        b"\xca\xfe\xba\xbe\x01\x00\x16" + SECRET.encode() + b"\x01\x00",
    ],
    ids=range(12),
)
def test_a_secret_is_found_however_it_is_written(tmp_path, content):
    assert holder(tmp_path, SECRET, {"out": content}) == "out"
    assert holder(tmp_path, SECRET.replace("7", "8"), {"out": content}) is None


def test_a_secret_is_found_in_nested_archives_and_after_a_broken_one(tmp_path):
    inner = jar({"Db.class": SECRET * 9})
    outer = b"#!/bin/sh\n" + jar({"broken.jar": inner[:40], "lib.tar.gz": tar_gz("db.jar", inner)})
    assert holder(tmp_path, SECRET, {"all.jar": outer}) == "all.jar!/lib.tar.gz!/db.jar!/Db.class"


def test_a_secret_is_found_across_the_parts_of_a_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(packed_files, "_CHUNK_BYTES", 100)
    assert holder(tmp_path, SECRET, {"a.jar": jar({"big": "x" * 95 + SECRET + "x" * 200})}) == "a.jar!/big"


def test_what_is_nested_too_deeply_to_search_is_not_shared(tmp_path):
    data = b"nothing"
    for _ in range(12):
        data = gzip.compress(data)
    assert holder(tmp_path, SECRET, {"deep.gz": data}) == "deep.gz"


@pytest.mark.parametrize("secret", ["test", "postgres", "a1", "1234"])
def test_a_common_secret_counts_only_where_the_build_wrote_it(tmp_path, secret):
    word = secret.encode()
    sources = {"src/db.properties": b"password=%b\nlogin=${login}\n" % word, "pom.xml": b"<scope>%b</scope>" % word}
    by_chance = {
        "out/db.properties": b"password=%b\nlogin=me\n" % word,
        "out/A.class": b"\0password=" + word,
        "out/all.jar": jar({"README": b"A %b of it" % word}),
    }
    assert holder(tmp_path, secret, by_chance, sources) is None
    filtered = {"out/all.jar": jar({"db.properties": b"password=%b\nlogin=%b\n" % (word, word)})}
    assert holder(tmp_path, secret, filtered, sources) == "out/all.jar!/db.properties"
    assert holder(tmp_path, secret, {"out/new.xml": b"<password>%b</password>" % word}, sources) == "out/new.xml"


def test_secrets_are_known_from_every_place_that_a_build_reads(tmp_path, monkeypatch):
    settings = """<settings xmlns="urn:settings"><servers>
      <server><id>plain</id><password>MADEUP&amp;1</password><passphrase>${env.PLAIN}</passphrase></server>
      <server><configuration><httpHeaders><property><name>Private-Token</name><value>MADEUP3</value></property>
      </httpHeaders></configuration></server></servers>
      <profiles><profile><properties><db.password>MADEUP4</db.password></properties></profile></profiles></settings>"""
    files = {
        ".m2/settings.xml": settings,
        ".gradle/gradle.properties": "nexusPassword = MADEUP5\n",
        "tree/.mvn/maven.config": "-Dapi.token=MADEUP6 -s own.xml",
        "tree/own.xml": "<settings><proxies><proxy><password>MADEUP7</password></proxy></proxies></settings>",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for name, value in {"HOME": str(tmp_path), "PLAIN": "MADEUP2", "DB_PASSWORD": "ab"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("GRADLE_USER_HOME", raising=False)
    tree = tmp_path / "tree"
    known = known_secrets.of_build(tree, tree, {"db.pass": "MADEUP8", "size": "plain"}, "make --password MADEUP9")
    assert known >= {"MADEUP&1", "ab", *(f"MADEUP{number}" for number in range(2, 10))}
    assert "plain" not in known


def test_a_filtered_secret_keeps_the_builds_out_of_a_plan_that_still_works(benchwhy, tmp_path):
    project = projects.make("profile", tmp_path / "project")
    resources = "<resource><directory>conf</directory><filtering>true</filtering></resource>"
    project.edit({"pom.xml": {"<profiles>": f"<build><resources>{resources}</resources></build><profiles>"}})
    (project.folder / "conf").mkdir()
    (project.folder / "conf/db.properties").write_text("login=${env.DB_PASSWORD}\n")
    project.commit("Filter a resource")
    flags = ("compare", "--head-env", "MIX_TIMES=3", *projects.BRIEF)

    common = benchwhy(project, *flags, "--dry-run", env={"OTHER_PASSWORD": "test", "API_TOKEN": "MADEUP123"})
    assert list(common.folder.glob("builds/*.tar.gz")), common.err

    env = {"DB_PASSWORD": "MADEUP:123"}
    plan = benchwhy(project, *flags, "--dry-run", env=env)
    assert "A secret is in target/classes/db.properties" in plan.err
    assert {file.name for file in plan.folder.rglob("*.*")} == {"plan.json", "index.json"}
    worker = benchwhy(project, *flags, "--plan", plan.folder, env=env)
    assert len(worker.case["pairs"]) == 1
