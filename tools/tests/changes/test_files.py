"""Which files count as changed, which of those as data, and when a stored trace stays valid."""

import os
import zipfile
from datetime import UTC, datetime

import pytest

from benchwhy.changes import data_files, file_changes, folders
from benchwhy.changes.file_changes import SideFiles
from benchwhy.git.repositories import Repository
from benchwhy.jmh.reach.trace_store import StoredTrace, TraceStore
from benchwhy.jmh.reach.traces import Trace

COMMITS = ("a1" * 20, "b2" * 20)
BUILT_AT = datetime(2026, 1, 2, 3, tzinfo=UTC).timestamp()


def built(folder, jars=(), files=None, commit=COMMITS[0]):
    (tree := folder / "tree").mkdir(parents=True)
    for name, text in (files or {}).items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    for number, entries in enumerate(jars):
        with zipfile.ZipFile(folder / f"{number}.jar", "w") as jar:
            for name, text in entries.items():
                jar.writestr(name, text.replace("FOLDER", str(tree)))
    os.utime(tree, (BUILT_AT, BUILT_AT))
    return SideFiles(tree, tree, commit, [folder / f"{number}.jar" for number in range(len(jars))])


def sides(tmp_path, base, head):
    return built(tmp_path / "base", base), built(tmp_path / "head", head, commit=COMMITS[1])


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("built=2026-01-02T03:04:05Z", "built=2026-01-02T03:09:55Z", False),
        ("#Fri Jan 02 03:04:05 UTC 2026\nsize=1", "#Fri Jan 02 03:09:55 UTC 2026\nsize=1", False),
        (f"commit={COMMITS[0][:7]} in FOLDER", f"commit={COMMITS[1][:7]} in FOLDER", False),
        ("built=2026-01-02T03:04:05Z\nsize=1", "built=2026-01-02T03:09:55Z\nsize=2", True),
        ("Bnd-LastModified: 1767323045000", "Bnd-LastModified: 1767323395000", False),
        (r"date=2026-01-02 03\:04\:05 -0800", r"date=2026-01-02 09\:04\:05 +0100", False),
        ("#Fri, 02 Jan 2026 03:04:05 +0000", "#Fri, 02 Jan 2026 03:09:55 +0000", False),
        ("built=20260102-0304", "built=20260102-0309", False),
        ("since=2020-01-02T03:04:05Z", "since=2010-01-02T03:04:05Z", True),
        ("rows=200000000000", "rows=209900000000", True),
        ("seed=1234567", "seed=7654321", True),
    ],
)
def test_stamps_are_no_change_unless_somebody_edited_them(tmp_path, old, new, differs):
    base, head = sides(tmp_path, [{"app.properties": old}], [{"app.properties": new}])
    assert bool(file_changes.resources(base, head, set())) == differs
    assert file_changes.resources(base, head, {"src/app.properties"}) == {"app.properties"}


def test_a_reused_module_keeps_the_bases_stamp_beside_one_that_was_built_again(tmp_path):
    old, new = ({"version": commit} for commit in COMMITS)
    assert file_changes.resources(*sides(tmp_path, [old, old], [old, new]), set()) == set()


def test_the_index_of_a_jar_names_no_file():
    assert (data_files.words_in(b"in = a/b.csv"), data_files.words_in(b"PK\0a/b.csv")) == ({"in", "a/b.csv"}, set())


def test_the_first_class_of_a_name_counts_and_every_resource(tmp_path):
    first, second = {"A.class": "1", "B.class": "1", "list": "1"}, {"A.class": "2", "list": "2"}
    base, head = sides(tmp_path / "shadowed", [first, second], [first, {"A.class": "3", "list": "3"}])
    assert (file_changes.classes(base, head), file_changes.resources(base, head, None)) == (set(), {"list"})
    assert file_changes.classes(*sides(tmp_path / "swapped", [first, second], [second, first])) == {"A"}


def test_a_jar_that_becomes_multi_release_changes_its_versioned_classes(tmp_path):
    classes = {"p/A.class": "1", "p/B.class": "1", "META-INF/versions/11/p/A.class": "2"}
    manifests = ({"META-INF/MANIFEST.MF": text, **classes} for text in ("Built-By: a\n", "Multi-Release: true\n"))
    assert file_changes.classes(*sides(tmp_path, *([jar] for jar in manifests))) == {"p/A"}


def test_what_a_reused_module_lacks_is_no_change(tmp_path):
    base, head = (built(tmp_path / side, files=files, commit=None) for side, files in (("a", {}), ("b", {"in/x": ""})))
    (head.folder / "target/generated-sources").mkdir(parents=True)
    (base.folder / "target/antrun").mkdir(parents=True)
    (base.folder / "target/antrun/build-main.xml").touch()
    assert file_changes.in_folders(base, head).paths == {"in", "in/x"}


def test_folders_differ_by_content_mode_link_and_presence(tmp_path):
    base = built(tmp_path / "base", files={"same": "1", "text": "1", "mode": "1", "gone/a": "1", ".git/HEAD": "1"})
    head = built(tmp_path / "head", files={"same": "1", "text": "2", "mode": "1", "new": "1", ".git/HEAD": "2"})
    (head.folder / "mode").chmod(0o755)
    for side, target in ((base, "same"), (head, "text")):
        (side.folder / "link").symlink_to(target)
    files = {"text", "mode", "link", "gone/a", "new"}
    assert folders.between(base.folder, head.folder, {".git"}) == files | {"gone"}
    assert folders.differing(folders.checksums(base.folder), folders.checksums(head.folder)) == files


@pytest.mark.parametrize(
    ("source", "arguments", "path", "is_data"),
    [
        ("", [], "README.md", False),
        ("", [], "docs/picture.png", False),
        ("", [], ".github/workflows/ci.yml", False),
        ("", [], "core/pom.xml", False),
        ("// See README.md", [], "README.md", False),
        ('import "example.org/m/core"', [], "core/core.go", False),
        ("", [], "data/words.txt", True),
        ("", [], "core/src/main/resources/help.md", True),
        ("", [], "LICENSE", True),
        ("", [], "docs/libfast.so", True),
        ("", [], "parser/testdata/input.go", True),
        ('read("../README.md")', [], "README.md", True),
        ('name + ".md"', [], "manual/intro.md", True),
        ('new File("src/main/java")', [], "core/src/main/java/p/A.java", True),
        ("@Benchmark Files.walk(here)", [], "core/A.java", True),
        ("", ["GUIDE.md"], "GUIDE.md", True),
        ('new File("samples").listFiles()', [], "bench/samples/a.md", True),
        ('log("samples")', [], "bench/samples/a.md", False),
        ("//go:embed pages/*", [], "pkg/pages/a.md", True),
    ],
)
def test_sources_and_documents_are_data_only_where_code_names_them(tmp_path, source, arguments, path, is_data):
    (tmp_path / "Bench.java").write_text(source)
    assert data_files.among({path}, tmp_path, arguments) == ({path} if is_data else set())


def test_a_command_may_run_any_source_and_names_files_without_quotes(tmp_path):
    (tmp_path / "bench.sh").write_text("wc NOTES.md")
    changed = {"Main.java", "pom.xml", "NOTES.md", "README.rst", ".cargo/config.toml", "src/doc/parser.ex"}
    assert data_files.among(changed, tmp_path, [], are_compiled=False) == changed - {"README.rst"}


@pytest.mark.parametrize(
    ("jar", "files", "variable", "is_valid"),
    [
        ({"Other.class": "2", "META-INF/BenchmarkList": "2"}, {"unread": "2"}, "1", True),
        ({"Ran.class": "2"}, {}, "1", False),
        ({"Missing.class": "1"}, {}, "1", False),
        ({"words": "2"}, {}, "1", False),
        ({}, {"data": "2"}, "1", False),
        ({}, {"inputs/b": "1"}, "1", False),
        ({}, {}, "2", False),
    ],
)
def test_a_trace_serves_another_commit_while_all_that_it_used_is_the_same(
    tmp_path, monkeypatch, jar, files, variable, is_valid
):
    old_jar = dict.fromkeys(("Ran.class", "Other.class", "words", "META-INF/BenchmarkList"), "1")
    old_files = dict.fromkeys(("data", "unread", "inputs/a"), "1")
    used = {"loaded": ["Ran"], "lookups": ["Missing.class"], "resources": ["words", "META-INF/BenchmarkList"]}
    used |= {"files": ["data"], "folders": ["inputs"], "variables": ["KIND"]}
    stored = StoredTrace(Trace(**{kind: frozenset(names) for kind, names in used.items()}), 1.5)
    monkeypatch.setenv("KIND", "1")
    TraceStore(built(tmp_path / "old", [old_jar], old_files), tmp_path / "traces").add("case", stored)
    monkeypatch.setenv("KIND", variable)
    later = TraceStore(built(tmp_path / "new", [old_jar | jar], old_files | files), tmp_path / "traces")
    assert later.find("case") == (stored if is_valid else None)
    for file in (tmp_path / "traces").rglob("*.trace"):
        file.write_bytes(file.read_bytes()[:-5])
    assert later.find("case") is None


def test_the_trace_of_a_case_that_scans_the_class_path_ends_with_any_new_class(tmp_path):
    stored = StoredTrace(Trace(archives=frozenset(["0.jar"])), 1.5)
    jars = {"old": {"A.class": "1"}, "same": {"A.class": "1"}, "new": {"A.class": "1", "Plugin.class": "1"}}
    stores = [TraceStore(built(tmp_path / name, [jar]), tmp_path / "traces") for name, jar in jars.items()]
    stores[0].add("case", stored)
    assert [store.find("case") for store in stores] == [stored, stored, None]


def test_where_cases_are_traced_only_sources_build_files_and_unnamed_documents_are_no_difference(tmp_path):
    side = built(tmp_path, files={"src/main/resources/app.properties": "input=docs/spec.md"})
    data = {".env", "docs/table.csv", "docs/spec.md", "new/in.txt"}
    changed = data | {"new", "README.md", "pom.xml", "src/A.java"}
    assert data_files.among_traced(changed, side.folder, []) == data


def test_a_document_counts_if_one_that_code_names_leads_to_it(tmp_path):
    files = {
        "A.java": 'read("manual/index.adoc")',
        "manual/index.adoc": "include::parts/first.adoc[]",
        "manual/parts/first.adoc": "include::usage.adoc[]",
        "manual/parts/usage.adoc": "",
        "README.md": "See other.md",
        "other.md": "",
    }
    changed = {"manual/parts/usage.adoc", "other.md"}
    assert data_files.among_traced(changed, built(tmp_path, files=files).folder, []) == {"manual/parts/usage.adoc"}


@pytest.mark.parametrize(
    ("path", "is_traced", "is_spot_checked"),
    [
        ("src/Known.java", False, False),
        ("NOTES.md", False, False),
        ("plugins/Other.java", False, True),
        ("pom.xml", False, True),
        ("plugins/Other.class", True, True),
        ("schemas/order.proto", True, True),
    ],
)
def test_only_documents_and_sources_of_the_class_path_need_no_spot_check(tmp_path, path, is_traced, is_spot_checked):
    both = [built(tmp_path / side, [{"a/Known.class": ""}], {path: side}) for side in ("base", "head")]
    for side in both:
        Repository(side.folder).git("init", "--quiet")
        Repository(side.folder).git("add", ".")
    changes = file_changes.FileChanges(*both)
    assert (changes.has_loose_code, changes.tree.steer_build) == (is_traced, is_spot_checked)
