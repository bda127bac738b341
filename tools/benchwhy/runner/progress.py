"""Saving and showing a run as it is measured."""

from benchwhy.analysis import judgement, summary
from benchwhy.analysis.judgement import Judgement
from benchwhy.model.run import Case
from benchwhy.report import case_labels, tables, terminal
from benchwhy.runner.sessions import Session
from benchwhy.store import run_store
from benchwhy.text import number_format


class Board:
    """Listens to a campaign. Only the case that changed is computed again.

    `threshold` is for the cases without their own, in a run that gives verdicts.
    """

    def __init__(self, session: Session, threshold: float | None = None) -> None:
        self._session = session
        run = session.run
        self.series = session.bench.series(run, session.folder)
        if threshold:
            session.request.set_thresholds(run.cases, session.bench.names(), threshold)
        run_store.save(session.folder, run)
        self._compared = run.compared
        self._cases = [summary.summarise_case(run, case, self._compared) for case in run.cases]
        for case in self._cases:
            case.verdict = None if case.verdict == "not-measured" else case.verdict
        self._labels = case_labels.labels(self._cases, session.request.messages)
        session.progress.say(f"Cases to measure: {len(self.series)}")

    def judge(self, case: Case) -> Judgement:
        """Judge a case as the report will."""
        run = self._session.run
        return judgement.judge(case, run.gate, judgement.looks_at(run, case, self._compared))

    def __call__(self, index: int, seconds_left: float) -> None:
        """Take note that a case has one more trial, has been checked, or has failed."""
        session, messages = self._session, self._session.request.messages
        session.save(index)
        before = len(self._cases[index].forks or [])
        case = self._cases[index] = summary.summarise_case(session.run, session.run.cases[index], self._compared)
        count, compares = len(case.forks or []), len(session.run.cases[index].sides) > 1
        is_new = count not in {0, before}
        # Between its planned looks a case is not judged, so no verdict is shown that the run may not stand by.
        stored = session.run.cases[index]
        if not (stored.has_failed or self.judge(stored).looks.is_planned(count)):
            case.verdict = None
        left = messages.text("progress.left", time=number_format.duration(max(0, seconds_left)))
        console = session.progress.console
        if console.is_terminal:
            room = max(1, console.height - 5)
            start = max(0, min(index - room // 2, len(self._cases) - room))
            rows = list(zip(self._labels, self._cases, strict=True))[start : start + room]
            table = (tables.comparisons if compares else tables.scores)(rows, messages)
            session.progress.show(terminal.fitted(table, console), left)
        elif stored.has_failed or (is_new and (case.verdict or count == 1 or not compares or session.run.fixed_pairs)):
            failed = f"failed ({case.hang.kind})" if case.hang else "failed"
            state = f"{'pair' if compares else 'fork'} {count}"
            state = failed if case.failure else "failed on the base alone" if case.base_failure else state
            change = (
                f", {number_format.change(case.change.estimate)} so far" if case.change and not case.failure else ""
            )
            session.progress.say(f"{self._labels[index]}: {state}{change}. {left}")
