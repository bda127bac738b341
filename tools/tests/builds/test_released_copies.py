"""Benchmarks that would run a release of the library beside them."""

import zipfile

import pytest

from benchwhy.builds.job import Job
from benchwhy.config.settings import BuildSettings
from benchwhy.jmh.build import released_copies
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError


def check(tmp_path, sources, built=()):
    tree = tmp_path / "entry/tree"
    for name in [*(f"lib/src/main/java/a/{name}.java" for name in sources), *(f"out/a/{name}.class" for name in built)]:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).touch()
    with zipfile.ZipFile(tmp_path / "lib-1.0.jar", "w") as jar:
        for name in ("A", "A$1", "BKt", "CKt"):
            jar.writestr(f"a/{name}.class", "")
    with zipfile.ZipFile(tree / "shaded.jar", "w") as jar:
        for name in ("a/A.class", "a/BKt.class", "a/CKt.class", classpath.JMH_RUNNER):
            jar.writestr(name, "")
    job = Job("main", tree.parent, tree, tree, None, BuildSettings())
    return released_copies.check(job, [tree / "shaded.jar", tree / "out", tmp_path / "lib-1.0.jar"])


def test_a_release_in_place_of_the_sources_is_refused_with_the_settings_to_write(tmp_path):
    with pytest.raises(UserError, match=r"(?s)run lib-1\.0\.jar, and not the sources.*\[build\]\n  command = "):
        check(tmp_path, "ABC")


@pytest.mark.parametrize(("sources", "built"), [("A", ""), ("ABC", "ABC")], ids=["one patched class", "built too"])
def test_a_dependency_that_shares_classes_with_the_project_is_not(tmp_path, sources, built):
    assert check(tmp_path, sources, built) is None
