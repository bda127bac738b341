"""Saving and showing a run as it is measured."""

from benchwhy import store
from benchwhy.analysis.looks import Looks
from benchwhy.commands.session import Session
from benchwhy.report import figures, names, summary, tables, terminal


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
        store.save(session.folder, run)
        self._looks = Looks(run.compared)
        self._cases = [summary.summarise_case(run, case, self._looks.cases) for case in run.cases]
        self._labels = names.labels(self._cases, session.request.words)
        session.progress.say(f"Cases to measure: {len(self.series)}")

    def __call__(self, index: int, seconds_left: float) -> None:
        """Take note that a case has one more trial, or has failed."""
        session, words = self._session, self._session.request.words
        session.save(index)
        case = self._cases[index] = summary.summarise_case(session.run, session.run.cases[index], self._looks.cases)
        count, compares = len(case.forks or []), len(session.run.cases[index].sides) > 1
        # Between its planned looks a case is not judged, so no verdict is shown that the run may not stand by.
        if case.verdict != "failed" and (session.run.fixed_pairs or not self._looks.is_planned(count)):
            case.verdict = None
        left = words.text("progress.left", time=figures.duration(max(0, seconds_left)))
        console = session.progress.console
        if console.is_terminal:
            room = max(1, console.height - 5)
            start = max(0, min(index - room // 2, len(self._cases) - room))
            rows = list(zip(self._labels, self._cases, strict=True))[start : start + room]
            table = (tables.comparisons if compares else tables.scores)(rows, words)
            session.progress.show(terminal.fitted(table, console), left)
        elif case.verdict or count == 1 or not compares or session.run.fixed_pairs:
            failed = f"failed ({case.hang.kind})" if case.hang else "failed"
            state = failed if case.failure else f"{'pair' if compares else 'fork'} {count}"
            change = f", {figures.change(case.change.estimate)} so far" if case.change and not case.failure else ""
            session.progress.say(f"{self._labels[index]}: {state}{change}. {left}")
