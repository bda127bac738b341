"""The display of a run while it is measured: a live table in a terminal, and lines in a log."""

from contextlib import suppress
from typing import Self

from rich.console import Group
from rich.live import Live
from rich.text import Text

from benchwhy.analysis import summary
from benchwhy.model.case import Case
from benchwhy.model.report import CaseReport
from benchwhy.report import case_labels, tables, terminal
from benchwhy.runner.sessions import Session
from benchwhy.system import console
from benchwhy.text import number_format
from benchwhy.text.messages import Messages
from benchwhy.text.translation import translate


class ProgressTable:
    """The table of cases, redrawn as each one changes.

    Nothing is drawn on a timer, which would take the CPU in the middle of a turn.
    """

    def __init__(self, session: Session, cases_to_measure: int) -> None:
        self._session = session
        self._messages = Messages()
        cases = [case for case in session.run.cases if case.is_due or case.spec.only_in]
        self._indexes = {case.id: index for index, case in enumerate(cases)}
        self._rows = [summary.summarise_case(session.run, case, session.sharing) for case in cases]
        for row in self._rows:
            row.verdict = None if row.verdict == "not-measured" else row.verdict
        self._labels = case_labels.labels(self._rows, self._messages)
        self._live = Live(console=console.get(), auto_refresh=False, transient=True)
        console.say("Cases to measure: {count}", count=cases_to_measure)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # The terminal may have hung up.
            self._live.stop()

    def update(self, case: Case, seconds_left: float) -> None:
        """Show a case that has one more pair, has been checked, or has failed."""
        index = self._indexes[case.id]
        forks_before = len(self._rows[index].forks or [])
        row = self._rows[index] = summary.summarise_case(self._session.run, case, self._session.sharing)
        forks = len(row.forks or [])
        is_compared = len(case.spec.sides) > 1
        # No verdict is shown that the run may not stand by.
        pairs = self._session.judge(case).pairs
        if not (case.evidence.has_failed or pairs.is_final or pairs.looks.is_planned(forks)):
            row.verdict = None
        time_left = self._messages.text("progress.left", time=number_format.duration(max(0, seconds_left)))
        is_milestone = row.verdict or forks == 1 or not is_compared or self._session.run.fixed_pairs
        if console.get().is_terminal:
            self._draw(index, time_left, is_compared=is_compared)
        elif case.evidence.has_failed or (forks not in {0, forks_before} and is_milestone):
            state = _state(row, is_compared=is_compared)
            console.say("{case}: {state}. {time_left}", case=self._labels[index], state=state, time_left=time_left)

    def _draw(self, index: int, time_left: str, *, is_compared: bool) -> None:
        room = max(1, console.get().height - 5)
        first = max(0, min(index - room // 2, len(self._rows) - room))
        rows = list(zip(self._labels, self._rows, strict=True))[first : first + room]
        table = terminal.fitted(
            (tables.comparisons if is_compared else tables.scores)(rows, self._messages), console.get()
        )
        self._live.start()
        self._live.update(Group(table, Text(time_left, style="dim", no_wrap=True)), refresh=True)


def _state(row: CaseReport, *, is_compared: bool) -> str:
    count = len(row.forks or [])
    if row.failure:
        return translate("failed ({kind})", kind=row.hang.kind) if row.hang else translate("failed")
    state = translate("pair {count}", count=count) if is_compared else translate("fork {count}", count=count)
    state = translate("failed on the base alone") if row.base_failure else state
    if row.change:
        return translate("{state}, {change} so far", state=state, change=number_format.change(row.change.estimate))
    return state
