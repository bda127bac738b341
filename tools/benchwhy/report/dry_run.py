"""The document of a dry run: what would be measured, why, and for how long."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from benchwhy.analysis import summary
from benchwhy.model.case import Case
from benchwhy.model.reach import Rank
from benchwhy.model.run import Run
from benchwhy.report import case_labels, reach
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, code, plain, table
from benchwhy.text.messages import Messages

_MOST_CLASSES = 30
# Of more cases than this, only the classes are shown.
_MOST_CASES = 30
_MOST_FAILURES = 10


def document(run: Run, budget_seconds: float, messages: Messages) -> Iterator[Block]:
    """Yield a summary by class, the cases of a small plan, and the changed methods that are not covered."""
    labels = case_labels.labels(summary.summarise(run).cases, messages)
    due = [(label, case) for label, case in zip(labels, run.cases, strict=True) if case.is_due]
    due.sort(key=lambda each: (each[1].impact.rank, _is_untraced(each[1])))
    cases = [case for _, case in due]
    times = {"time": number_format.duration(_seconds(cases)), "budget": number_format.duration(budget_seconds)}
    yield Paragraph(messages.line("plan.lead", count=len(due), total=len(run.cases), **times), "lead")
    if _seconds(cases) > budget_seconds:
        yield Paragraph(messages.line("plan.over", **times))
    if due and run.drives_jmh:
        yield from _by_class(cases, run.cases, messages, with_reasons=len(due) > _MOST_CASES)
    if due and (len(due) <= _MOST_CASES or not run.drives_jmh):
        rows = [[code(label), reach.sentence(case.impact.reach, messages), _time([case])] for label, case in due]
        yield table(messages.columns("benchmark", "why", "expected"), rows)
    else:
        yield from _failed_traces(due, messages)
    yield from reach.coverage(run.change_coverage, messages)
    if skipped := sum(case.impact.needs_spot_check for case in run.cases):
        yield Paragraph(messages.line("plan.spot-checks", count=skipped), "aside")
    yield from (Paragraph(messages.warning(warning)) for warning in run.notices)


def _by_class(due: Sequence[Case], every: Sequence[Case], messages: Messages, *, with_reasons: bool) -> Iterator[Block]:
    """Yield a row for each class, in the order of its first case."""
    totals = Counter(map(_class_of, every))
    classes = defaultdict(list)
    for case in due:
        classes[_class_of(case)].append(case)
    rows = []
    for name, cases in list(classes.items())[:_MOST_CLASSES]:
        untraced = sum(map(_is_untraced, cases))
        reached = sum(1 for case in cases if case.impact.rank <= Rank.SET_UP)
        counts = (totals[name], reached, len(cases) - reached - untraced, untraced)
        why = reach.sentence(cases[0].impact.reach, messages) if with_reasons else []
        rows.append([code(name.rpartition(".")[2]), *(plain(str(count or "")) for count in counts), _time(cases), why])
    yield table(messages.columns("class", "cases", "reached", "may-run", "untraced", "expected", "why"), rows)
    if len(classes) > _MOST_CLASSES:
        yield Paragraph(messages.line("plan.more-classes", count=len(classes) - _MOST_CLASSES), "aside")


def _failed_traces(due: Sequence[tuple[str, Case]], messages: Messages) -> Iterator[Block]:
    """Yield the commonest reasons why traces failed, each with its first case."""
    labels = defaultdict(list)
    for label, case in due:
        if case.impact.reach and case.impact.reach.failure:
            labels[case.impact.reach.failure].append(code(label))
    commonest = sorted(labels.items(), key=lambda each: -len(each[1]))[:_MOST_FAILURES]
    lines = [
        [*reach.abridged(cases[:1], len(cases), messages), *messages.line("join.colon"), *code(failure)]
        for failure, cases in commonest
    ]
    if lines:
        yield Heading(messages.line("plan.failed"))
        yield Bullets(lines)


def _is_untraced(case: Case) -> bool:
    return case.impact.reach is not None and case.impact.reach.kind == "untraced"


def _class_of(case: Case) -> str:
    return case.spec.benchmark.rpartition(".")[0]


def _seconds(cases: Sequence[Case]) -> float:
    return sum(case.allocation.expected_seconds or 0 for case in cases)


def _time(cases: Sequence[Case]) -> Line:
    return plain(number_format.duration(_seconds(cases)))
