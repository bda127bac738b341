"""Programs that time themselves cannot be frozen, so their processes alternate: base, head, head, base."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from benchwhy import privacy, store
from benchwhy.analysis import readings
from benchwhy.deadlock.evidence import Hang, LockFinding, add_new
from benchwhy.deadlock.guard import Guard
from benchwhy.errors import FailureError
from benchwhy.formats.result import Key, Result, UnreadableError
from benchwhy.measure import calls, machine
from benchwhy.measure.calls import Call
from benchwhy.results import Case, Reading


class Round(msgspec.Struct):
    """What one process of each side printed, base first, or why one of them failed.

    `cpus` is how many the rounds after it may use.
    """

    printed: list[list[Result]] = []
    failure: str | None = None
    hang: Hang | None = None
    locks: list[LockFinding] = []
    seconds: float = 0
    cpus: int | None = None


class Alternation:
    """One call of each side. Its processes may print several cases, which then share each round.

    Rounds are kept in `folder`, since a case may not have taken them yet when the run is interrupted.
    """

    def __init__(
        self,
        sides: Sequence[Call],
        logs: Sequence[Path],
        read: Callable[[Call, str], list[Result]],
        *,
        guard: Guard,
        folder: Path,
        cpus: int | None,
    ) -> None:
        self._sides, self._logs, self._read, self._guard = sides, logs, read, guard
        self._folder, self._cpus = folder, cpus
        self.rounds: list[Round] = []
        self._by_key: dict[int, list[dict[Key, Result]]] = {}
        while self._next_file().exists():
            self.rounds.append(store.read(self._next_file(), Round))

    def round(self, number: int) -> Round:
        """Return a round, which is run when the first case asks for it. None is run after a failure."""
        while number >= len(self.rounds) and not (self.rounds and self.rounds[-1].failure):
            start, done = time.monotonic(), Round(cpus=self.rounds[-1].cpus if self.rounds else self._cpus)
            try:
                self._run(len(self.rounds), done)
            except FailureError as failure:
                done.failure, done.hang = str(failure), failure.hang
            done.locks, done.seconds = list(self._guard.findings), time.monotonic() - start
            done = privacy.hidden(done)
            store.write(self._next_file(), msgspec.json.encode(done))
            self.rounds.append(done)
        return self.rounds[min(number, len(self.rounds) - 1)]

    def results(self, number: int) -> list[dict[Key, Result]]:
        """Return what each side printed in a round."""
        if number not in self._by_key:
            self._by_key[number] = [{each.key: each for each in side} for side in self.round(number).printed]
        return self._by_key[number]

    def _next_file(self) -> Path:
        return self._folder / f"{len(self.rounds) + 1}.json"

    def _run(self, number: int, done: Round) -> None:
        """Each virtual CPU has neighbours of its own, so programs that prove to have one thread get the same one."""
        cpus = machine.usable_cpus()[: done.cpus] if done.cpus else []
        order = sorted(range(len(self._sides)), reverse=number % 2 == 1)
        answers = {at: calls.run(self._sides[at], number + 1, self._logs[at], self._guard, cpus) for at in order}
        if number == 0 and done.cpus is None and all(answer.single_threaded for answer in answers.values()):
            done.cpus = 1
        done.printed = [self._results(at, answers[at].text) for at in sorted(answers)]

    def _results(self, at: int, text: str) -> list[Result]:
        try:
            return self._read(self._sides[at], text)
        except UnreadableError as error:
            raise FailureError(f"The output of {self._sides[at].side}, {error}\nIts log is {self._logs[at]}") from error


class ProcessSeries:
    """Adds to a case what its alternation's rounds printed about it. The process is the unit of evidence."""

    def __init__(self, case: Case, key: Key, alternation: Alternation) -> None:
        self.case = case
        self._key = key
        self._alternation = alternation

    @property
    def values(self) -> list[float]:
        """The log change that each pair showed."""
        return readings.paired(self.case.readings, self.case.mode) if self.case.readings else []

    @property
    def seconds_a_trial(self) -> float:
        """How long the next trial is likely to take. The cases that a process prints share its time."""
        rounds = self._alternation.rounds
        return fmean(done.seconds for done in rounds[-3:]) / max(1, len(rounds[0].printed[-1]))

    def add_trial(self) -> None:
        """Take the next round."""
        done = self._alternation.round(self.case.measured)
        add_new(self.case.locks, done.locks)
        if done.failure:
            self.case.failure, self.case.hang = done.failure, done.hang
            return
        try:
            new = [self._one_fork(side.get(self._key)) for side in self._alternation.results(self.case.measured)]
            before: Sequence[Reading | None] = self.case.readings or [None] * len(new)
            self.case.readings = [self._added(*parts, new[-1].unit) for parts in zip(before, new, strict=True)]
            self.case.seconds += done.seconds
        except FailureError as failure:
            self.case.fail(failure)

    def _one_fork(self, result: Result | None) -> Reading:
        if result is None or result.reading is None or result.failure:
            raise FailureError((result and result.failure) or "One process printed a result for it, and another none.")
        reading = result.reading
        values = [value for fork in reading.iterations for value in fork] or reading.forks or [readings.score(reading)]
        return replace(reading, forks=[fmean(values)], iterations=[values], error=None)

    def _added(self, before: Reading | None, new: Reading, first_unit: str) -> Reading:
        """Both sides keep the unit of the head's first process."""
        reading = readings.joined(before, new) if before else readings.converted(new, first_unit)
        if reading is None:
            raise FailureError(f"It was printed in {new.unit} and in {before.unit if before else first_unit}.")
        return reading
