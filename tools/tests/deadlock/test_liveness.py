"""Whether a worker that waits can still be answered, from made-up snapshots."""

import pytest

from benchwhy.deadlock.dump_comparison import DumpComparison, Liveness, ProcessSnapshot
from benchwhy.deadlock.thread_dump import JavaThread
from benchwhy.model.deadlocks import StackFrame

PARK = "java.util.concurrent.locks.LockSupport.park"
SET_UP = ("p.B.start", "p.B_send_jmhTest._jmh_tryInit_f_b0_G", "p.B_send_jmhTest.send_Throughput")
ITERATION_SET_UP = ("p.B.refill", "p.B_send_jmhTest.send_Throughput")
TIMED_CALL = ("p.B.send", "p.B_send_jmhTest.send_thrpt_jmhStub", "p.B_send_jmhTest.send_Throughput")
UNTIMED_CALL = ("p.B.send", "p.B_send_jmhTest.send_Throughput")
SCHEDULER = "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.take"


def liveness(worker, state, method, *, has_run):
    """Return the signs of life in a JVM with a parked worker, and one other thread."""

    def snapshot(at, cpu_seconds):
        parked = JavaThread("worker", 1, "WAITING", 0.5, list(map(StackFrame, (PARK, *worker))))
        other = JavaThread("other", 2, state, cpu_seconds, [StackFrame(method)])
        return ProcessSnapshot(at, {9: 1}, {9: [parked, other]})

    now = 0.2001 if has_run else 0.2
    return DumpComparison(snapshot(60, now), snapshot(61, now), snapshot(0, 0.2), None).liveness()


@pytest.mark.parametrize(
    ("state", "method"),
    [
        ("TIMED_WAITING", SCHEDULER),
        ("TIMED_WAITING", "java.util.TimerThread.mainLoop"),
        ("TIMED_WAITING", "p.Poller.run"),
        ("RUNNABLE", "sun.nio.ch.EPoll.wait"),
    ],
)
@pytest.mark.parametrize(
    ("worker", "has_run", "expected"),
    [
        (SET_UP, True, Liveness.MOVING),
        (ITERATION_SET_UP, True, Liveness.MOVING),
        (SET_UP, False, Liveness.DOUBTFUL),
        (TIMED_CALL, True, Liveness.DOUBTFUL),
        (UNTIMED_CALL, True, Liveness.DOUBTFUL),
    ],
)
def test_only_a_fixture_may_wait_for_as_long_as_another_thread_runs(worker, state, method, has_run, expected):
    assert liveness(worker, state, method, has_run=has_run) is expected


@pytest.mark.parametrize(
    ("state", "method", "has_run"),
    [
        ("WAITING", SCHEDULER, False),
        ("WAITING", "p.Poller.run", False),
        ("TIMED_WAITING", "jdk.internal.ref.CleanerImpl.run", True),
        ("TIMED_WAITING", "java.util.concurrent.ThreadPoolExecutor.getTask", False),
    ],
    ids=["a timer without a task", "a thread that waits too", "the JVM's own", "an idle pool"],
)
def test_a_set_up_that_nobody_can_answer_is_blocked(state, method, has_run):
    assert liveness(SET_UP, state, method, has_run=has_run) is Liveness.BLOCKED
