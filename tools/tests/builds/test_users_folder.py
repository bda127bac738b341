"""A prebuilt jar runs in a copy, from which no write reaches the user's files."""

import os
import shutil

import pytest

from benchwhy.builds import users_folder
from benchwhy.model.errors import UserError
from tests.support import projects


@pytest.fixture
def users(tmp_path):
    for name in ("home/project/data/rows", "home/beside/rows", "home/top", "disk/rows", "disk/single"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine")
    (tmp_path / "home/project/scratch").mkdir()
    return tmp_path / "home/project"


def test_no_write_reaches_the_user_the_other_side_or_the_next_fork(users, tmp_path):
    (users / "disk").symlink_to(tmp_path / "disk")
    (users / "single").symlink_to("../../disk/single")
    (users / "inside").symlink_to(users / "data/rows")
    (users / "dangling").symlink_to(tmp_path / "disk/new")
    (users / "loop").symlink_to("loop")
    (users / "up").symlink_to("..")
    (tmp_path / "home/linked").symlink_to(tmp_path / "disk")
    neighbours = users_folder.named_neighbours(users, [b"\x01../top\x01", b"in=../beside/part-", b"../linked/rows"])
    workspace = users_folder.copied([users, *neighbours], users / "scratch")
    names = ("data/rows", "disk/rows", "single", "inside", "../top", "../beside/rows", "../linked/rows", "up/top")
    for _ in range(2):
        with workspace.clean(users) as base, workspace.clean(users) as head:
            assert {(base / name).read_text() for name in names} == {"mine"}
            for name in (*names, "dangling"):
                (base / name).write_text("lost")
            assert {(folder / name).read_text() for folder in (users, head) for name in names} == {"mine"}
    assert not (tmp_path / "disk/new").exists()


def test_a_large_file_is_a_copy_too(users):
    os.truncate(users / "data/rows", 201 * 10**6)
    with users_folder.copied([users], users / "scratch").clean(users) as folder:
        (folder / "data/rows").write_text("lost")
    assert (users / "data/rows").stat().st_size == 201 * 10**6
    shutil.rmtree(users)


def test_a_folder_that_does_not_fit_is_refused(users):
    os.truncate(users / "data/rows", shutil.disk_usage(users).free)
    with pytest.raises(UserError, match=r"too large to copy.*--project"):
        users_folder.copied([users], users / "scratch")
    shutil.rmtree(users)


def test_a_prebuilt_benchmark_cannot_overwrite_the_users_files(benchwhy, tmp_path):
    project = projects.make("profile", tmp_path / "project")
    overwrite = """for (String name : new String[] {"linked", "../beside"}) {
        if (Files.size(Paths.get(name)) != 4) throw new IOException("A fork has written " + name);
        Files.write(Paths.get(name), new byte[1]);
    }"""
    project.edit({"MixBenchmark.java": {"seed = Files": f"{overwrite} seed = Files"}})
    jar = benchwhy(project, "build").out.strip()
    files = [tmp_path / "beside", tmp_path / "elsewhere"]
    for file in files:
        file.write_text("mine")
    (project.folder / "linked").symlink_to(tmp_path / "elsewhere")
    done = benchwhy(project, "run", "--jar", jar, "--forks", "2", "--warmup", "0", "--measure", "0.2")
    assert done.case.get("failure") is None
    assert len(done.case["forks"]) == 2
    assert [file.read_text() for file in files] == ["mine", "mine"]
