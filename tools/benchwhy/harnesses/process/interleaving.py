"""Programs that time themselves cannot be frozen, so their processes alternate: base, head, head, base."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from benchwhy.analysis import readings
from benchwhy.config.settings import MetricSettings
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.formats.result import Key, Result, UnreadableError
from benchwhy.harnesses.process import execution
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.measure.result_files import ResultFiles
from benchwhy.model.case import Case
from benchwhy.model.deadlocks import Hang, LockFinding, add_new_findings
from benchwhy.model.errors import FailureError
from benchwhy.model.measurements import Reading
from benchwhy.model.metrics import Verdict
from benchwhy.model.notices import Failure
from benchwhy.store import redaction, run_store
from benchwhy.system import atomic, machine
from benchwhy.system.lanes import WHOLE_MACHINE, Claim


class Round(msgspec.Struct):
    """What one process of each side printed, base first, or why one failed. After a `base_failure` the head is run."""

    printed: list[list[Result]] = []
    failure: Failure | str | None = None
    hang: Hang | None = None
    locks: list[LockFinding] = []
    seconds: float = 0
    base_failure: Failure | str | None = None

    @property
    def has_failed(self) -> bool:
        """Whether either side failed."""
        return bool(self.failure or self.base_failure)


class InterleavedRunner:
    """Runs one call of each side in rounds. The processes may print several cases, which then share each round.

    Rounds are kept in `folder`, since a case may not have taken them yet when the run is interrupted.
    """

    def __init__(
        self,
        sides: Sequence[ProcessSpec],
        logs: Sequence[Path],
        read: Callable[[ProcessSpec, str], list[Result]],
        *,
        monitor: DeadlockMonitor,
        folder: Path,
        cpus: int | None,
        metrics: Mapping[str, MetricSettings],
    ) -> None:
        self._sides = sides
        self._logs = logs
        self._read = read
        self._monitor = monitor
        self._folder = folder
        self._cpus = cpus
        self._metrics = metrics
        self.rounds: list[Round] = []
        self._by_key: dict[int, list[dict[Key, Result]]] = {}
        while self._next_file().exists():
            self.rounds.append(run_store.read(self._next_file(), Round))

    def round(self, number: int) -> Round:
        """Return a round, which is run when the first case asks for it. None is run after a failure."""
        while number >= len(self.rounds) and not (self.rounds and self.rounds[-1].has_failed):
            start = time.monotonic()
            round_ = Round()
            try:
                self._run(len(self.rounds), round_)
            except FailureError as failure:
                round_.failure = failure.failure
                round_.hang = failure.hang
            round_.locks = list(self._monitor.findings)
            round_.seconds = time.monotonic() - start
            round_ = redaction.redacted(round_)
            atomic.write(self._next_file(), msgspec.json.encode(round_))
            self.rounds.append(round_)
        return self.rounds[min(number, len(self.rounds) - 1)]

    def results(self, number: int) -> list[dict[Key, Result]]:
        """Return what each side printed in a round."""
        if number not in self._by_key:
            self._by_key[number] = [{result.key: result for result in side} for side in self.round(number).printed]
        return self._by_key[number]

    def _next_file(self) -> Path:
        return self._folder / f"{len(self.rounds) + 1}.json"

    def _run(self, number: int, round_: Round) -> None:
        printed: list[list[Result]] = [[] for _ in self._sides]
        head = len(self._sides) - 1
        for side in sorted(range(len(self._sides)), reverse=number % 2 == 1):
            try:
                printed[side] = self._run_side(side, number) if side == head else self._run_base(number)
            except FailureError as failure:
                if side == head:
                    raise
                round_.base_failure = failure.failure
        round_.printed = printed

    def _run_base(self, number: int) -> list[Result]:
        """Run the base, twice if it fails after having worked, so that one failure does not end its cases."""
        try:
            return self._run_side(0, number)
        except FailureError as failure:
            if number == 0 or failure.hang:
                raise
            return self._run_side(0, number)

    def _run_side(self, side: int, number: int) -> list[Result]:
        """Run a side's process. Only the setting pins it, as it may start threads late, or only if it sees CPUs."""
        log = self._logs[side]
        cpus = machine.usable_cpus()[: self._cpus] if self._cpus else []
        with execution.in_clean_folder(self._sides[side]) as call:
            files = ResultFiles(self._metrics, call.cwd)
            text = execution.run(call, number + 1, log, self._monitor, cpus)
            try:
                results = self._read(call, text)
            except UnreadableError as error:
                raise FailureError("unreadable", "", log, name=call.side, problem=error) from error
            from_files = files.collect(run_store.files_folder(log, number))
        for reading in filter(None, (result.reading for result in results)):
            reading.metrics = [*reading.metrics, *from_files]
        return results


class ProcessSampler:
    """The sampler of one case that a runner's rounds print. Each process counts as one fork."""

    def __init__(self, case: Case, key: Key, runner: InterleavedRunner) -> None:
        self.case = case
        self._key = key
        self._runner = runner

    @property
    def seconds_per_pair(self) -> float:
        """How long the next pair is likely to take. The cases that a process prints share its time."""
        rounds = self._runner.rounds
        return fmean(round_.seconds for round_ in rounds[-3:]) / max(1, len(rounds[0].printed[-1]))

    @property
    def seconds_to_next_pair(self) -> float:
        """No time if another case has had the next round run, and otherwise that of a whole round."""
        rounds = self._runner.rounds
        return 0 if self.case.evidence.measured < len(rounds) else fmean(round_.seconds for round_ in rounds[-3:])

    def claim_of_pair(self) -> Claim:
        """Return the whole machine, since nothing is known of what a process does."""
        return WHOLE_MACHINE

    def claim_of_control(self, _verdict: Verdict | None, /) -> Claim:
        """Return nothing, as it has no controls."""
        return Claim(0, 0)

    def spares(self) -> None:
        """Return none, since a process has the whole machine."""

    def add_pair(self, _room: Claim = WHOLE_MACHINE, /) -> None:
        """Take the next round."""
        evidence = self.case.evidence
        round_ = self._runner.round(evidence.measured)
        add_new_findings(self.case.diagnosis.locks, round_.locks)
        if round_.failure:
            evidence.set_failures(round_.failure, round_.base_failure)
            evidence.hang = round_.hang
            return
        *base, head = (side.get(self._key) for side in self._runner.results(evidence.measured))
        base_failure = (round_.base_failure or _failure_of(base[0])) if base else None
        evidence.set_failures(_failure_of(head), base_failure)
        if evidence.has_failed:
            return
        try:
            new = [_one_fork(result.reading) for result in (*base, head) if result and result.reading]
            before: Sequence[Reading | None] = evidence.readings or [None] * len(new)
            evidence.readings = [self._joined(*parts, new[-1].unit) for parts in zip(before, new, strict=True)]
            evidence.seconds += round_.seconds
        except FailureError as failure:
            evidence.fail(failure)

    def seconds_per_control(self, _verdict: Verdict | None, /) -> float:
        """Return no time, as it has no controls."""
        return 0

    def check(self, _verdict: Verdict | None, _room: Claim = WHOLE_MACHINE, /) -> bool:
        """Do nothing, since each process runs as its harness would by itself."""
        return False

    def _joined(self, before: Reading | None, new: Reading, first_unit: str) -> Reading:
        """Add a process's reading to a side's. Both sides keep the unit of the head's first process."""
        reading = readings.joined(before, new) if before else readings.converted(new, first_unit)
        if reading is None:
            raise FailureError("units", one=new.unit, other=before.unit if before else first_unit)
        return reading


def _failure_of(result: Result | None) -> Failure | str | None:
    """Return why a process that should have printed a case's result gave none."""
    if result and result.reading and not result.failure:
        return None
    return (result and result.failure) or Failure("uneven")


def _one_fork(reading: Reading) -> Reading:
    values = [value for fork in reading.iterations for value in fork] or reading.forks or [readings.score(reading)]
    metrics = [replace(metric, forks=[fmean(metric.forks or [metric.score])]) for metric in reading.metrics]
    return replace(reading, forks=[fmean(values)], iterations=[values], error=None, metrics=metrics)
