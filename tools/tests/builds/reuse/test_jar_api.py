"""Which edits of a library change what javac sees of it. javac is real."""

import subprocess
import zipfile

import pytest

from benchwhy.builds.reuse import class_api, jar_api
from benchwhy.system import jdk

pytestmark = pytest.mark.live
_SHARED = """
@interface Mark { String[] value() default {"a"}; Thread.State state() default Thread.State.NEW; }
@Mark(value = "b", state = Thread.State.BLOCKED) @Deprecated
public class Library<T> {
    public static final long WIDE = 7L;
    public static final String TEXT = "text";
    public static class Member {}
    public <U extends T> void generic(@Mark U value) throws Exception {}
"""
_SAME = {
    "a body": ("int f() { return 1; }", 'int f() { return "longer".length() + (int) 2.5e9; }'),
    "a lambda": ("void f() {}", "void f() { Runnable r = () -> java.util.Map.Entry.comparingByKey(); }"),
    "an anonymous class": ("void f() {}", "void f() { new Object() { int x; }; }"),
    "a private method": ("", "private void g() {}"),
    "an initialiser": ("static int n;", "static int n = 4;"),
}
_DIFFERENT = {
    "a constant": ("static final int N = 1;", "static final int N = 2;"),
    "a constant that no longer is one": ('static final String S = "a";', 'static final String S = "a".trim();'),
    "an overload": ("void f(Object o) {}", "void f(Object o) {} void f(String s) {}"),
    "a result": ("int f() { return 1; }", "long f() { return 1; }"),
    "a modifier": ("void f() {}", "static void f() {}"),
    "varargs": ("void f(int[] a) {}", "void f(int... a) {}"),
    "a type argument": ("java.util.List<String> a;", "java.util.List<Long> a;"),
    "an exception": ("void f() {}", "void f() throws Exception {}"),
    "a member class": ("", "class Other {}"),
    "a member's visibility": ("public static class Other {}", "protected static class Other { public Other() {} }"),
    "a superclass": ("class Other {}", "class Other extends Member {}"),
    "a retention": tuple(
        f"@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.{policy}) @interface Other {{}}"
        for policy in ("CLASS", "RUNTIME")
    ),
}
_EDITS = _SAME | _DIFFERENT | {"a private field": ("private int kept;", "private int kept, added;")}


def jar(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


@pytest.fixture(scope="module")
def jars(tmp_path_factory):
    """The two jars of each edit. Each edit has a package, so that javac runs only twice."""
    made = {name: [] for name in _EDITS}
    for side in (0, 1):
        folder = tmp_path_factory.mktemp("side")
        for number, members in enumerate(_EDITS.values()):
            (folder / f"p{number}").mkdir()
            (folder / f"p{number}/Library.java").write_text(f"package p{number}; {_SHARED} {members[side]} }}")
        subprocess.run([jdk.find().tool("javac"), "-g", "-parameters", *folder.rglob("*.java")], check=True)
        for number, name in enumerate(_EDITS):
            classes = {file.name: file.read_bytes() for file in folder.glob(f"p{number}/*.class")}
            made[name].append(jar(folder / f"{number}.jar", classes))
    return made


@pytest.mark.parametrize("edit", _SAME)
def test_code_and_private_methods_are_no_part_of_the_api(jars, edit):
    assert jar_api.private_changes(*jars[edit]) == set()


@pytest.mark.parametrize("edit", _DIFFERENT)
def test_whatever_may_steer_the_compiler_is_part_of_the_api(jars, edit):
    assert jar_api.private_changes(*jars[edit]) is None


def test_a_new_private_field_is_named(jars):
    assert jar_api.private_changes(*jars["a private field"]) == {b"added"}


@pytest.mark.parametrize(
    ("name", "is_seen"),
    [("A.class", True), ("META-INF/MANIFEST.MF", True), ("META-INF/services/a.B", True), ("version.properties", False)],
)
def test_of_other_files_those_that_javac_reads_must_be_equal(tmp_path, name, is_seen):
    old, new = (jar(tmp_path / text, {name: text}) for text in ("old", "new"))
    assert (jar_api.private_changes(old, new) is None) == is_seen


def test_a_class_with_an_unknown_attribute_counts_as_a_whole(jars):
    data = zipfile.Path(jars["a body"][0], "Library.class").read_bytes().replace(b"Deprecated", b"Unheard_of")
    assert class_api.read(data).declarations == [data]
