"""The limit on the cache's size."""

import os
from pathlib import Path

import pytest

from benchwhy.builds import build_cache
from benchwhy.system import cache


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """Three of 1 kB each, the first used longest ago. Each links to a folder of the user's."""
    monkeypatch.setenv("BENCHWHY_CACHE", str(tmp_path / "cache"))
    (tmp_path / "users").mkdir()
    (tmp_path / "users/library.jar").write_bytes(bytes(50_000))
    made = [build_cache.entry(number) for number in range(3)]
    for age, folder in enumerate(made):
        with build_cache.Lease(folder):
            folder.mkdir()
            (folder / "file").write_bytes(bytes(1000))
            (folder / "repository").symlink_to(tmp_path / "users")
        os.utime(folder.with_suffix(".used"), (age, age))
    return made


def test_what_was_used_longest_ago_goes_first(entries, tmp_path):
    with build_cache.Lease(entries[0]):
        pass
    build_cache.trim(2500)
    assert [folder for folder in entries if folder.exists()] == [entries[0], entries[2]]
    assert (tmp_path / "users/library.jar").exists()


def test_clearing_spares_what_another_run_uses(benchwhy, entries, tmp_path):
    assert "take 3.00 kB. The limit is 2.00 GB." in benchwhy(tmp_path, "cache", env={"BENCHWHY_CACHE_LIMIT": "2GB"}).out
    with build_cache.Lease(entries[1]):
        assert "Removed 2.00 kB" in benchwhy(tmp_path, "cache", "--clear").out
    assert [folder for folder in entries if folder.exists()] == [entries[1]]


def test_a_run_makes_room_but_keeps_its_own_build(benchwhy, project, entries, tmp_path):
    (tmp_path / "benchwhy.toml").write_text(f'project = "{project.folder}"\ncache.limit = "1kB"\n')
    jar = benchwhy(tmp_path, "build").out.strip()
    assert not any(folder.exists() for folder in entries)
    assert Path(jar).exists()


def test_only_what_benchwhy_made_is_removed(entries, tmp_path):
    names = ["scratch/thesis", "scratch/benchwhy-notes", "builds/nightly"]
    users = [tmp_path / "cache" / name for name in names]
    with cache.scratch() as scratch:
        pass
    for folder in (*users, scratch):
        folder.mkdir()
        os.utime(folder, (0, 0))
    (tmp_path / "cache/builds/nightly.used").touch()
    build_cache.trim(0)
    assert [folder for folder in (*users, scratch, *entries) if folder.exists()] == users
