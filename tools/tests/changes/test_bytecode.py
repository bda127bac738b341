"""Which methods count as changed, from classes that javac made."""

import re
import subprocess

import pytest

from benchwhy.builds import bytecode_reader
from benchwhy.changes import code_changes, labels
from benchwhy.config import settings
from benchwhy.system import jdk

pytestmark = pytest.mark.live
# Each method's body before and after.
CHANGED = {
    "jump": ("if (n > 0) { n++; } n *= 2; return n;", "if (n > 0) { n++; n *= 2; } return n;"),
    "spaces": ('return " *, *".length();', 'return "*,*".length();'),
    "numberInText": ('return "a$1 #2".length();', 'return "a$2 #3".length();'),
    "cases": [f"switch (n) {{ case 1: return 5; case {key}: return 6; }} return 0;" for key in (90, 99)],
    "handler": [f"try {{ return 1 / n; }} catch ({kind} e) {{ return 0; }}" for kind in ("Error", "Exception")],
    "lambda": [f"IntSupplier s = () -> {value}; return s.getAsInt();" for value in (1, 2)],
    "reference": [f"IntBinaryOperator s = Math::{name}; return s.applyAsInt(n, 1);" for name in ("max", "min")],
    "joined": ('return ("a" + n).length();', 'return ("b" + n).length();'),
}
KEPT = {
    "keptLambda": "IntSupplier s = () -> n + 100000; return s.getAsInt();",
    "keptAnonymous": "return new Object() { public int hashCode() { return n; } }.hashCode();",
    "keptConstant": 'if (n > 0) { n += "text".length(); } return n;',
}


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """The second version has more lines, constants, lambdas and anonymous classes before the same methods."""
    folder, java = tmp_path_factory.mktemp("bytecode"), jdk.find()
    reader = bytecode_reader.obtain(settings.open_project(folder), java)
    constants = "".join(f'\n"{number}".length();' for number in range(300))
    versions = []
    for side, first in enumerate(("", f"void first() {{ Runnable r = () -> {{ }}; new Object() {{ }}; {constants} }}")):
        bodies = {name: pair[side] for name, pair in CHANGED.items()} | KEPT
        methods = "".join(f"\nint {name}(int n) {{ {body} }}" for name, body in bodies.items())
        (folder / "A.java").write_text(f"import java.util.function.*; class A {{ {first} {methods} }}")
        subprocess.run([java.tool("javac"), "-d", folder / str(side), folder / "A.java"], check=True)
        with reader.classes(java, str(folder / str(side))) as classes:
            assert classes.read("B", "digests") is None
            versions.append(code_changes.read(classes, {"A", "A$1", "A$2"}))
    return versions


@pytest.fixture(scope="module")
def digests(sides):
    return [{name.partition("(")[0]: method for name, method in side["A"].methods.items()} for side in sides]


def test_each_sides_edited_methods_are_those_that_the_other_lacks_whatever_their_numbers(sides):
    def edited(own, other):
        return set(map(labels.method_label, code_changes.edited_methods(own, other)))

    old, new = sides
    changed = {f"A.{name}" for name in CHANGED}
    assert edited(old, new) == changed
    assert {name for name in edited(new, old) if name.startswith("A.")} == changed | {"A.first"}
    assert code_changes.redeclared_classes(old, new) == set()


@pytest.mark.parametrize("name", CHANGED)
def test_a_changed_method_has_another_digest(digests, name):
    assert digests[0][name].digest != digests[1][name].digest


@pytest.mark.parametrize("name", KEPT)
def test_a_method_that_only_moved_keeps_its_digest(digests, name):
    assert digests[0][name].digest == digests[1][name].digest
    assert set(digests[1][name].lines) == {line + 300 for line in digests[0][name].lines}


# Each class before and after, and whether reflection or the JVM can tell them apart.
DECLARATIONS = {
    "FieldType": ("class FieldType { List<«¦@OnType» String> names; }", True),
    "ReturnType": ("class ReturnType { List<«¦@OnType» String> names() { return null; } }", True),
    "Supertype": ("class Supertype extends «¦@OnType» Object { }", True),
    "Component": ("record Component(«¦@OnComponent» int cents) { }", True),
    "Parameter": ("class Parameter { void set(int «width¦height») { } }", True),
    "Thrown": ("class Thrown { void run() «¦throws Exception» { } }", True),
    "Permits": (
        "sealed class Permits permits «B, C¦C, B» {} final class B extends Permits {} final class C extends Permits {}",
        True,
    ),
    "Outer$Nested": ("class Outer { «private¦» static class Nested { Nested() { } } }", True),
    "Local": ("class Local { int run() { int «one¦two» = 1; return «one¦two»; } }", False),
    "Invisible": ("class Invisible { «¦@Unkept» int size; «¦@Unkept» void run() { } }", False),
}


def test_a_class_of_jdk_27_is_read(tmp_path):
    java, file = jdk.find(), tmp_path / "A.class"
    (tmp_path / "A.java").write_text("class A { int one() { return 1; } }")
    subprocess.run([java.tool("javac"), "A.java"], cwd=tmp_path, check=True)
    reader, read = bytecode_reader.obtain(settings.open_project(tmp_path), java), []
    compiled = file.read_bytes()
    for content in (compiled, compiled[:6] + (71).to_bytes(2) + compiled[8:]):
        file.write_bytes(content)
        with reader.classes(java, str(tmp_path)) as classes:
            read.append(sorted(classes.read("A", "digests").methods))
    assert read == [["<init>()V", "one()I"]] * 2


def test_every_attribute_counts_and_those_that_the_jvm_ignores_count_apart(tmp_path):
    java, sides = jdk.find(), []
    source = "import java.util.*; import java.lang.annotation.*; @interface Unkept { }"
    for name, target in (("OnType", "TYPE_USE"), ("OnComponent", "RECORD_COMPONENT")):
        source += f"@Retention(RetentionPolicy.RUNTIME) @Target(ElementType.{target}) @interface {name} {{ }}"
    source += "".join(text for text, _ in DECLARATIONS.values())
    for side in "12":
        (tmp_path / "A.java").write_text(re.sub("«([^¦]*)¦([^»]*)»", rf"\{side}", source))
        subprocess.run([java.tool("javac"), "-g", "-parameters", "-d", side, "A.java"], cwd=tmp_path, check=True)
        with bytecode_reader.obtain(settings.open_project(tmp_path), java).classes(
            java, str(tmp_path / side)
        ) as classes:
            sides.append(code_changes.read(classes, DECLARATIONS.keys()))
    changes = code_changes.between(*sides)
    assert changes.owners == {name for name, (_, differs) in DECLARATIONS.items() if differs}
    assert changes.extras >= {"Local", "Invisible"}
