"""`bisect`. Each step is a run of its own inside the bisection's folder, so resuming repeats none that finished."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from benchwhy.analysis import bisection, comparison, samples, summary
from benchwhy.builds import source
from benchwhy.commands import compare
from benchwhy.config.refs import Ref
from benchwhy.git.repositories import Repository
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import Request
from benchwhy.model.bisection import Bisection, Step
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import RETAINED, TIME, Gate, Rule
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import Case, Run
from benchwhy.runner import sessions
from benchwhy.runner.progress import Board
from benchwhy.runner.sessions import Session
from benchwhy.stats import verdict
from benchwhy.store import run_store
from benchwhy.system import secrets
from benchwhy.system.progress import Progress


def bisect(request: Request, good: str, bad: str, *, threshold: float, budget_seconds: float | None = None) -> Report:
    """Confirm that `bad` is slower than `good`, and find the commit behind the case that slowed most."""
    if len(request.jdks) > 1:
        raise UserError("bisect measures on one JDK. Give --java once.")
    repository = source.repository_of(request.project.folder)
    commits = repository.first_parents(repository.commit(good), repository.commit(bad))

    def work(now: Session) -> None:
        if now.run.bisection is None:
            compare.judge(now, threshold, budget_seconds)
        cases = enumerate(summary.summarise(now.run).cases)
        leading = [(case.leading, index) for index, case in cases if case.verdict == "slower"]
        # A case that takes more time comes before one that is worse in another way.
        slower = [
            (each.metric == TIME, each.change.estimate, index, each) for each, index in leading if each and each.change
        ]
        if slower:
            *_, index, worst = max(slower, key=lambda each: each[:3])
            _Search(now, repository, commits, index, worst.metric).conclude(budget_seconds)

    return sessions.conduct(request, "bisect", [Ref(good), Ref(bad)], work, terms=(threshold, budget_seconds))


class _Search:
    """Follows one metric of one case. `commits` begin with the good end."""

    def __init__(self, now: Session, repository: Repository, commits: Sequence[str], index: int, metric: str) -> None:
        self._now, self._repository, self._commits = now, repository, commits
        self._case, self._found = now.run.cases[index], Bisection(index, metric=metric)
        self._whole = fmean(self._log_changes(self._case))
        self._steps: dict[int, Step] = {}
        now.run.bisection = self._found

    def conclude(self, budget_seconds: float | None) -> None:
        """Halve the commits until none is left to try, and then confirm what that points at."""
        last = len(self._commits) - 1
        self._narrow_to(0, last)
        while (place := bisection.next_place(self._steps, last)) is not None:
            self._steps[place] = self._step(self._commits[place])
            self._found.steps = [self._steps[place] for place in sorted(self._steps)]
            self._narrow_to(*bisection.bracket(self._steps, last))
        if not self._confirm(*bisection.bracket(self._steps, last), budget_seconds):
            self._narrow_to(*bisection.widened(self._steps, last, self._whole))

    def _narrow_to(self, good: int, bad: int) -> None:
        self._found.after, self._found.suspects = self._commits[good], list(self._commits[good + 1 : bad + 1])
        self._found.subject = self._repository.headline(self._commits[bad])[1]
        run_store.save(self._now.folder, self._now.run)

    def _step(self, commit: str) -> Step:
        """The ends' plan saves a pilot. A step has no threshold, and so claims no verdict."""

        def work(now: Session) -> None:
            board = Board(now)
            for index, series in board.series.items():
                case, ends = series.case, self._case
                case.plan, case.threads, case.unit_nanos = case.plan or ends.plan, ends.threads, ends.unit_nanos
                while self._is_it(case) and not case.has_failed and not self._is_enough(case):
                    series.add_pair()
                    board(index, series.seconds_per_pair)

        subject = secrets.redact(self._repository.headline(commit)[1])
        step = Step(commit, subject, "skipped")
        self._now.progress.say(f"Trying {commit[:12]}, among {len(self._found.suspects)} commits: {subject}")
        case, step.folder = self._compare(self._commits[0], commit, "step", work)
        stored = run_store.load(self._now.folder / step.folder).cases if case and step.folder else []
        measured = next((each for each in stored if self._is_it(each) and not each.has_failed), None)
        if measured and (values := self._log_changes(measured)):
            step.looks, step.pairs = "bad" if bisection.looks_bad(values, self._whole) else "good", len(values)
            step.change, step.clear = (
                verdict.plain_interval(values, bisection.STEP_ALPHA),
                bisection.is_clear(values, self._whole),
            )
        self._now.progress.say(f"{commit[:12]}: {step.looks}")
        return step

    def _log_changes(self, case: Case) -> list[float]:
        found = (each for each in samples.of_case(case) if each.metric == self._found.metric)
        return next((comparison.prepare(each, self._now.run.gate, None).samples.log_changes() for each in found), [])

    def _is_enough(self, case: Case) -> bool:
        values = self._log_changes(case)
        # Only a heap that grew in the first pair is looked at again.
        is_flat = self._found.metric == RETAINED and len(values) < case.measured
        return is_flat or case.measured >= bisection.MOST_PAIRS or bisection.is_clear(values, self._whole)

    def _confirm(self, good: int, bad: int, budget_seconds: float | None) -> bool:
        """The step must be a slowdown by itself, and over half of the whole."""

        def work(now: Session) -> None:
            metric, half = self._found.metric, math.expm1(self._whole / 2)
            rule = Rule(half, now.run.gate.rule(metric).direction)
            now.run.gate = Gate([metric], {} if metric == TIME else {metric: rule})
            compare.judge(now, half, budget_seconds)
            compare.explain_the_slower(now)

        self._now.progress.say(f"Confirming {self._commits[bad][:12]} against {self._commits[good][:12]}")
        case, folder = self._compare(self._commits[good], self._commits[bad], "confirmation", work)
        self._found.folder = folder
        if case is None or folder is None or case.verdict != "slower" or case.leading is None:
            return False
        self._found.change, self._case.explanation = case.leading.change, case.explanation
        self._case.move_files(folder)
        return True

    def _compare(
        self, base: str, head: str, role: str, work: Callable[[Session], None]
    ) -> tuple[CaseReport | None, str | None]:
        """Return the case, if both commits have it, and the folder of its run, if it came to one."""

        def check(run: Run, bench: Harness, _progress: Progress) -> None:
            bench.narrow(run, self._is_it)

        name = f"steps/{role}-{head[:12]}"
        request = replace(self._now.request, output=self._now.folder / name, resume=True, thresholds={})
        try:
            report = sessions.conduct(request, "compare", [Ref(base[:12]), Ref(head[:12])], work, check, inner=True)
        except UserError as error:
            self._now.progress.say(secrets.redact(str(error)))
            return None, None
        return next(filter(self._is_it, report.cases), None), name

    def _is_it(self, case: Case | CaseReport) -> bool:
        ours = self._case
        is_named_alike = (case.benchmark, case.mode) == (ours.benchmark, ours.mode)
        return is_named_alike and secrets.redact_params(case.params) == secrets.redact_params(ours.params)
