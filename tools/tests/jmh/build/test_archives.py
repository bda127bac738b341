"""The builds that a plan carries to its workers."""

import io
import shutil
import tarfile

import pytest

from benchwhy.builds import build_cache
from benchwhy.builds.workspace import Workspace
from benchwhy.jmh.build import archives, secret_holders
from benchwhy.jmh.build.builder import ModuleBuild, ModuleRecord
from benchwhy.model.errors import UserError
from benchwhy.system import cache


@pytest.fixture
def build(tmp_path, monkeypatch):
    """A build whose class path has a plain folder, a link out of the build, and a folder with such a link."""
    monkeypatch.setenv("BENCHWHY_CACHE", str(tmp_path / "cache"))
    entry = cache.folder("builds") / "side"
    tree, elsewhere = entry / "tree", tmp_path / "elsewhere"
    for folder in (tree / "plain", tree / "classes", elsewhere):
        folder.mkdir(parents=True)
    (tree / "plain/A.class").write_text("plain")
    for link in (tree / "own.jar", tree / "classes/B.class"):
        (elsewhere / link.name).write_text(f"linked {link.name}")
        link.symlink_to(elsewhere / link.name)
    (tree / "classes/dangling").symlink_to("nowhere")
    (tree / "classes/loop").symlink_to(".")
    shutil.copytree(tree, entry / "original", symlinks=True)
    classpath = [str(tree / name) for name in ("plain", "own.jar", "classes")]
    module = ModuleRecord(".", classpath, str(tree), "", [], 8, preview=False)
    return ModuleBuild(module, entry, tree, tree, Workspace(tree, entry / "original"), {}, build_cache.Lease(entry))


def carried(build, tmp_path):
    """Pack a build, and leave nothing of it on the machine."""
    archives.pack([[[build]]], tmp_path / "plan")
    shutil.rmtree(build.entry)
    shutil.rmtree(tmp_path / "elsewhere")
    return tmp_path / "plan"


def test_what_links_lead_to_reaches_the_worker(build, tmp_path):
    [[unpacked]] = archives.unpack(carried(build, tmp_path), 0)
    plain, jar, classes = unpacked.classpath
    assert (plain, (plain / "A.class").read_text()) == (build.classpath[0], "plain")
    assert (jar.read_text(), (classes / "B.class").read_text()) == ("linked own.jar", "linked B.class")


def test_a_secret_behind_a_link_is_found(build, tmp_path, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "MADEUP:123")
    (tmp_path / "elsewhere/B.class").write_text("MADEUP:123")
    assert secret_holders.first_in([build]) == "classes/B.class"


def test_a_python_without_tar_filters_unpacks_too(build, tmp_path, monkeypatch):
    extract_all = tarfile.TarFile.extractall

    def without_filter(archive, path, members):
        extract_all(archive, path, members)

    monkeypatch.setattr(tarfile.TarFile, "extractall", without_filter)
    [[unpacked]] = archives.unpack(carried(build, tmp_path), 0)
    assert (unpacked.classpath[0] / "A.class").is_file()


@pytest.mark.parametrize("way", ["parent", "absolute", "link", "hard link"])
def test_an_archive_cannot_write_outside_the_build(build, tmp_path, way):
    plan, victim = carried(build, tmp_path), tmp_path / "victim"
    victim.write_text("safe")
    link = tarfile.TarInfo("door")
    link.type, link.linkname = (
        (tarfile.LNKTYPE, str(victim)) if way == "hard link" else (tarfile.SYMTYPE, str(tmp_path))
    )
    names = {"parent": "../../../victim", "absolute": str(victim), "link": "door/victim", "hard link": "door"}
    with tarfile.open(plan / "side.tar.gz", "w:gz") as archive:
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(names[way]), io.BytesIO())
    with pytest.raises(UserError, match="is no file of a build"):
        archives.unpack(plan, 0)
    assert victim.read_text() == "safe"
