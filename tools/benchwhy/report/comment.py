"""A comparison for the author of a change: the verdict, what got worse, the guilty lines, and how to see it again."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from benchwhy.model.errors import Status
from benchwhy.model.names import MODULE_PARAM
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import Run
from benchwhy.report import layout, metrics, suspects, tables
from benchwhy.report.suspects import Terms
from benchwhy.text.document import Block, Heading, Paragraph, Span, Verbatim
from benchwhy.text.messages import Messages

_MOST_EXPLAINED = 3
# The flags that choose the project and its settings, which a reproduction needs too.
_KEPT_FLAGS = {"--project", "--suite", "--benchmarks-from", "--settings-from"}
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


class Links(NamedTuple):
    """The page that has the whole report, and the address under which a commit's files are."""

    report: str | None
    sources: str | None


def document(report: Report, run: Run, links: Links, messages: Messages) -> tuple[list[Block], list[Block]]:
    """Return the blocks that are shown, and those that are folded away."""
    cases = layout.worst_first(report, messages)
    worse = [(label, case) for label, case in cases if _is_worse(case)]
    rest = [(label, case) for label, case in cases if not _is_worse(case)]
    shown = list(layout.leads(report, cases, [], messages))
    if worse:
        shown += filter(None, [tables.changes(worse, messages), metrics.overview(worse, messages)])
    shown += layout.failures(cases, messages)
    for label, case in [(label, case) for label, case in worse if case.suspects][:_MOST_EXPLAINED]:
        shown += _guilty_lines(label, case, report, links, messages)
    worst = (case for _, case in cases if _is_worse(case) or case.status == Status.FAILED)
    shown += _reproduction(next(worst, None), run, messages)
    if links.report:
        key = "comment.report" if any(case.explanation for case in report.cases) else "comment.plain-report"
        shown.append(Paragraph([Span(messages.text(key), link=links.report)]))
    folded = [*layout.overview(report, rest, messages, compared=True), *layout.notes(report, cases, [], messages)]
    return shown, [*folded, layout.footer(report, messages, compared=True)]


def _is_worse(case: CaseReport) -> bool:
    return case.verdict == "slower" or case.suspected


def _guilty_lines(label: str, case: CaseReport, report: Report, links: Links, messages: Messages) -> Iterator[Block]:
    if not (explanation := case.explanation):
        return
    yield Heading(messages.line("why.title", case=label))
    yield from suspects.blocks(explanation.suspects, Terms(explanation.metric), messages)
    first, commit = explanation.suspects[0], report.sides[-1].commit or ""
    if links.sources and first.file and _COMMIT.fullmatch(commit) and ".." not in first.file.split("/"):
        address = f"{links.sources}/{commit}/{quote(first.file)}#L{first.line or 1}"
        name = f"{first.file.rpartition('/')[2]}:{first.line or 1}"
        yield Paragraph([*messages.line("comment.line"), Span(name, link=address)])


def _reproduction(case: CaseReport | None, run: Run, messages: Messages) -> Sequence[Block]:
    """Return the command that compares the worst case again."""
    commits = [side.commit or "" for side in run.sides[:2]]
    if case is None or len(commits) < 2 or not all(map(_COMMIT.fullmatch, commits)):
        return []
    words = ["benchwhy", "compare", "--base", commits[0][:12], "--head", commits[1][:12]]
    with suppress(ValueError):
        given = pairwise(shlex.split(run.command))
        words += [f"{flag}={value}" for flag, value in given if flag in _KEPT_FLAGS and value != "."]
    words += [f"--java={case.java}"] if case.java and len({side.java for side in run.sides}) > 1 else []
    words.append(f"--benchmark={case.benchmark}")
    for name, value in case.params.items():
        escaped = value.replace(",", "\\,")
        words.append(f"--module={value}" if name == MODULE_PARAM else f"--param={name}={escaped}")
    words += ["--explain"] if case.plan else []
    return [Paragraph(messages.line("comment.reproduce")), Verbatim(shlex.join(words))]
