"""Disks that are full or read-only."""

import os
import shlex
import subprocess

import pytest

from dev.scratch import BENCHWHY
from tests.support.toolchains import need_programs


def need_mounts(folder):
    """Skip the test if the system refuses to mount in a user namespace, or fail it where REQUIRE_MOUNTS is set."""
    need_programs("unshare")
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", folder]
    tried = subprocess.run(command, capture_output=True, text=True, check=False)
    if tried.returncode:
        end = pytest.fail if os.environ.get("REQUIRE_MOUNTS") else pytest.skip
        end(f"This machine refuses to mount a file system under `unshare`: {tried.stderr.strip()}")


def in_a_small_disk(project, disk, script):
    """Runs shell lines where `disk` is a file system of its own."""
    disk.mkdir()
    need_mounts(disk)
    start = f'mount -t tmpfs -o size=4m none "$0"\nbenchwhy() {{ {shlex.join(BENCHWHY)} "$@"; echo "status $?"; }}\n'
    command = ["unshare", "-rm", "sh", "-c", start + script, disk]
    return subprocess.check_output(command, cwd=project.folder, text=True, stderr=subprocess.STDOUT)


def test_a_full_disk_is_named_and_the_run_resumes(command, tmp_path):
    said = in_a_small_disk(
        command,
        tmp_path / "disk",
        """head -c 4100000 /dev/zero >"$0/filler"
        benchwhy run --forks 20 --output "$0/run"
        rm "$0/filler"
        benchwhy run --forks 20 --resume "$0/run"
        """,
    )
    full, _, resumed = said.partition("status 2\n")
    assert "No space left on device. Make room" in full, said
    assert "Traceback" not in said
    assert "Resuming" in resumed, said
    assert resumed.endswith("status 0\n"), said
    assert "failed" not in resumed, said


def test_a_build_that_fills_the_cache_is_not_blamed_and_leaves_no_entry_that_passes_for_whole(command, tmp_path):
    command.edit({"benchwhy.toml": {"[harness]": '[build]\ncommand = "head -c 1300000 /dev/zero >made"\n[harness]'}})
    said = in_a_small_disk(
        command,
        tmp_path / "disk",
        """export BENCHWHY_CACHE="$0/cache"
        head -c 3000000 /dev/zero >"$0/filler"
        benchwhy run --forks 1
        rm "$0/filler"
        benchwhy run --forks 1
        cat "$0"/cache/builds/*/tree/made | wc -c
        """,
    )
    assert "No space left on device" in said
    assert "status 2" in said
    assert said.endswith("status 0\n1300000\n"), said


def test_a_read_only_folder_is_named(command, tmp_path):
    said = in_a_small_disk(
        command,
        tmp_path / "disk",
        """mount -o remount,ro "$0"
        benchwhy run --output "$0/run"
        BENCHWHY_CACHE="$0/cache" benchwhy run
        """,
    )
    assert said.count("Read-only file system") == 2, said
    assert said.count("status 2") == 2, said
    assert "Traceback" not in said
