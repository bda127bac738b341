"""The activity of a real fork, from Linux's statistics of its threads."""

from collections.abc import Sequence

from benchwhy.jmh.driver.interface import Activity
from benchwhy.jmh.driver.threads import WorkerStats
from benchwhy.system.usage import UsageMeter

# The fork reads a command and writes an answer for each iteration.
_TRANSFERS_A_COMMAND = 2


class JvmMeter:
    """A Meter of a process and its workers."""

    def __init__(self, pid: int, workers: Sequence[int]) -> None:
        self._workers = WorkerStats(pid, workers)
        self._usage = UsageMeter(pid)
        self._iterations = 0

    def end_iteration(self) -> None:
        """Read the workers' statistics."""
        self._iterations += 1
        self._workers.read()

    def activity(self, wall_nanos: float) -> Activity:
        """Return the activity since the meter was made."""
        usage = self._usage.read(wall_nanos / 1e9)
        return Activity(
            cpu_demand=usage.cpu_demand,
            transfers=usage.transfers - _TRANSFERS_A_COMMAND * self._iterations,
            helpers_share=self._workers.helpers_share(wall_nanos),
            preempted=self._workers.preempted(wall_nanos),
        )

    def close(self) -> None:
        """Release the workers' statistics."""
        self._workers.close()
