"""What the scheduler knows of each case, and the time that the cases are still likely to take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchwhy.analysis.judgement import Judgement
from benchwhy.measure import goals
from benchwhy.measure.goals import Need
from benchwhy.measure.sampler import Sampler


@dataclass(frozen=True)
class Progress:
    """A case's pairs and times so far. It can be read while another thread measures the case."""

    pairs: int
    pair_seconds: float  # The time of its next pair, or 0 if it has not begun.
    other_seconds: float  # The time that its pilot and its controls have taken.
    expected_seconds: float
    has_failed: bool

    @property
    def seconds(self) -> float:
        """The time that the case has taken."""
        return self.other_seconds + self.pairs * self.pair_seconds

    @classmethod
    def of(cls, sampler: Sampler) -> "Progress":
        """Return the progress of a case that is not being measured."""
        evidence = sampler.case.evidence
        expected = sampler.case.allocation.expected_seconds or 0
        return cls(evidence.measured, sampler.seconds_per_pair, evidence.pilot_seconds, expected, evidence.has_failed)


@dataclass(eq=False)
class CaseState:
    """A case, its latest judgement, and what follows from that."""

    sampler: Sampler
    judged: Judgement
    progress: Progress
    unexamined: frozenset[str] = frozenset()  # The changes without evidence that it runs.
    need: Need | None = None
    control_seconds: float = 0  # The time of the control that its pairs still need.
    is_running: bool = False

    @property
    def has_evidence(self) -> bool:
        """Whether the changes that it runs need no other case for now."""
        return self.judged.examines or (goals.is_suspect(self.judged) and self.is_begun)

    @property
    def is_begun(self) -> bool:
        """Whether it has had a pair, or anything that tells how long one takes."""
        return self.progress.pair_seconds > 0

    @property
    def has_pair_ready(self) -> bool:
        """Whether it wants a pair next, and a spare or another case's process has measured that."""
        wants_pair = self.need is not None and not self.need.wants_control
        return wants_pair and self.is_begun and self.sampler.seconds_to_next_pair == 0

    def review(self) -> None:
        """Work out what it needs next. A case that is running is reviewed when its step ends."""
        if self.is_running:
            return
        self.need = goals.of(self.sampler.case, self.judged, runs_unexamined=bool(self.unexamined))
        is_owed = self.need is not None and self.judged.control == "unchecked"
        self.control_seconds = self.sampler.seconds_per_control(self.judged.pairs.verdict) if is_owed else 0


def seconds_left(cases: Sequence[Progress], targets: Iterable[tuple[Progress, int]], at_once: float = 1) -> float:
    """Estimate the time to reach some numbers of pairs. A case that has not begun is taken to be like the others."""
    begun = [case for case in cases if case.pairs]
    other_seconds = fmean([case.other_seconds for case in begun] or [0])
    pair_seconds = fmean([case.pair_seconds for case in begun] or [0])
    left = 0.0
    for case, target in targets:
        if case.has_failed:
            continue
        if case.pairs:
            left += max(0, target - case.pairs) * case.pair_seconds
        elif begun:
            left += other_seconds + target * pair_seconds
        else:
            left += case.expected_seconds * at_once
    return left / at_once
