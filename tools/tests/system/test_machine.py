"""The machine's limits, its lock, and pinning and freezing processes."""

import os
import sys
import threading

import psutil
import pytest

from benchwhy.jmh.driver import threads
from benchwhy.system import console, machine, processes


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "150000 100000", "memory.max": "1048576"},
        {
            "cpu/cpu.cfs_quota_us": "150000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "1048576",
        },
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limits_are_read(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (machine.cpu_quota(tmp_path), machine.memory_limit(tmp_path)) == (1.5, 1 << 20)


def test_no_limit(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert machine.cpu_quota(tmp_path) == float("inf")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux pins threads.")
@pytest.mark.usefixtures("git_and_sh")
def test_a_worker_is_pinned_inside_the_cpu_set():
    allowed = os.sched_getaffinity(0)
    with processes.Child(["sleep", "60"], stdout=2) as child:
        try:
            os.sched_setaffinity(0, {min(allowed)})
            threads.pin([child.pid])
        finally:
            os.sched_setaffinity(0, allowed)
        assert os.sched_getaffinity(child.pid) == {min(allowed)}


def test_without_affinity_nothing_is_pinned(monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    assert machine.usable_cpus() == []
    assert machine.describe().cpus >= 1


def test_a_second_run_waits_for_the_first(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    waiting, order = threading.Event(), []
    monkeypatch.setattr(console, "say", lambda _: waiting.set())

    def second():
        with machine.exclusive():
            order.append("second")

    thread = threading.Thread(target=second)
    with machine.exclusive():
        assert not waiting.is_set()
        thread.start()
        assert waiting.wait(60)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


@pytest.mark.usefixtures("git_and_sh")
def test_a_frozen_child_is_ended_too():
    with processes.Child(["sleep", "600"], stdout=2) as child:
        child.freeze()
    assert not psutil.pid_exists(child.pid)
