"""Every process starts among the files that the build left."""

import os
import shutil

import pytest

from benchwhy.builds import workspace
from benchwhy.builds.workspace import Workspace
from tests.support import projects


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def built(tmp_path):
    (tmp_path / "tree/module/data").mkdir(parents=True)
    for name in ("top", "module/kept", "module/data/rows"):
        (tmp_path / "tree" / name).write_text(name)
    workspace.mirror(tmp_path / "tree", tmp_path / "original")
    return Workspace(tmp_path / "tree", tmp_path / "original")


def test_whatever_a_process_did_is_undone(built, tmp_path):
    before = files_in(built.root)
    (tmp_path / "users").mkdir()
    (tmp_path / "users/thesis").write_text("mine")
    with built.clean(built.root / "module") as folder:
        (folder / "../top").write_text("appended")
        (folder / "kept").unlink()
        (folder / "new/deep").mkdir(parents=True)
        (folder / "new/deep/file").touch()
        (folder / "new/deep").chmod(0)
        shutil.rmtree(folder / "data")
        (folder / "data").symlink_to(tmp_path / "users")
    with built.clean(built.root):
        assert files_in(built.root) == before
    assert files_in(tmp_path / "users") == {"thesis": "mine"}


def test_processes_that_are_alive_together_share_no_file(built):
    with built.clean(built.root / "module") as first, built.clean(built.root / "module") as second:
        (first / "kept").write_text("changed")
        assert files_in(second) == {"kept": "module/kept", "data/rows": "module/data/rows"}


def test_a_program_never_finds_what_an_earlier_one_wrote(benchwhy, repository):
    (repository.folder / "bench.sh").write_text('echo >> rows; echo "took $(wc -l < rows)000us"\n')
    (repository.folder / "benchwhy.toml").write_text(
        "[harness]\ncommand = 'sh bench.sh'\npatterns = ['took +(?P<time>.+)']\n"
    )
    for _ in range(2):
        assert benchwhy(repository, "run", "--forks", "3").case["forks"] == [1000] * 3


def test_a_fork_never_finds_what_an_earlier_one_or_the_other_side_wrote(benchwhy, tmp_path):
    project = projects.make("classifier", tmp_path / "project")
    check = 'if (!new java.io.File("left").mkdir()) throw new IllegalStateException("A fork left this.");'
    project.edit({"Mixer.java": {"TIMES = 1;": f"TIMES = 1; static {{ {check} }}"}})
    done = benchwhy(project, "compare", "--head-env", "SIDE=head", "--pairs", "2", *projects.BRIEF[2:])
    assert done.case.get("failure") is None
    assert len(done.case["pairs"]) == 2
    assert not os.path.lexists(project.folder / "left")
