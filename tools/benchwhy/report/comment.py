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
from benchwhy.report import layout, metrics, suspects, tables, variants
from benchwhy.report.suspects import Terms
from benchwhy.text.document import Block, Heading, Line, Paragraph, Span, Verbatim
from benchwhy.text.messages import Messages

_MOST_EXPLAINED = 3
# The flags that choose the project, or how it is measured and judged. A reproduction needs them too.
_KEPT_FLAGS = re.compile(
    r"--(project|suite|benchmarks-from|settings-from|threshold|gate|warmup|measure|schedule|turn|jmh|build-java"
    r"|(base|head)-(java|jvm-args|env|property|benchmark|param))"
)
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


class Links(NamedTuple):
    """The page that has the whole report, the address under which a commit's files are, and benchwhy's own."""

    report: str | None
    sources: str | None
    benchwhy: str = ""


def document(report: Report, run: Run, links: Links, messages: Messages) -> tuple[list[Block], list[Block]]:
    """Return the blocks that are shown, and those that are folded away."""
    cases = layout.worst_first(report, messages)
    worse = [(label, case) for label, case in cases if _is_worse(case)]
    rest = [(label, case) for label, case in cases if not _is_worse(case)]
    shown = list(layout.leads(report, cases, [], messages))
    if worse:
        shown += filter(
            None,
            [
                tables.changes(worse, messages, variants.names(report.sides, messages)),
                metrics.overview(worse, messages),
            ],
        )
    shown += layout.failures(cases, messages)
    for label, case in [(label, case) for label, case in worse if case.suspects][:_MOST_EXPLAINED]:
        shown += _guilty_lines(label, case, report, links, messages)
    worst = (case for _, case in cases if _is_worse(case) or case.status == Status.FAILED)
    if report.status != Status.FINE:
        shown.append(Paragraph(messages.join(list(_consequences(report, run, messages)))))
    shown += _reproduction(next(worst, None), run, links.benchwhy, messages)
    if links.report:
        key = "comment.report" if any(case.explanation for case in report.cases) else "comment.plain-report"
        shown.append(Paragraph([Span(messages.text(key), link=links.report)]))
    folded = [*layout.overview(report, rest, messages, compared=True), *layout.notes(report, cases, [], messages)]
    return shown, [*folded, layout.footer(report, messages, compared=True)]


def _is_worse(case: CaseReport) -> bool:
    return case.verdict == "slower" or case.suspected


def _consequences(report: Report, run: Run, messages: Messages) -> Iterator[Line]:
    """Yield whether a failed check blocks the merge, from which size a slowdown counts, and how to accept one."""
    yield messages.line("comment.advises" if run.is_advisory else "comment.blocks")
    slower = [case for case in report.cases if case.verdict == "slower" and not case.accepted]
    if thresholds := sorted({case.leading.threshold for case in slower if case.leading and case.leading.threshold}):
        shown = messages.text("join.list").join(f"{threshold * 100:g}%" for threshold in thresholds)
        yield messages.line("comment.threshold", threshold=shown)
    if slower and not run.is_advisory:
        yield messages.line("comment.accept")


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


def _reproduction(case: CaseReport | None, run: Run, source: str, messages: Messages) -> Sequence[Block]:
    """Return the commands that install benchwhy from a source, if that is known, and compare the worst case again."""
    commits = [side.commit or "" for side in run.sides[:2]]
    if case is None or len(commits) < 2 or not all(map(_COMMIT.fullmatch, commits)):
        return []
    words = ["benchwhy", "compare", "--base", commits[0][:12], "--head", commits[1][:12]]
    kept, jmh_options = _own_flags(run.command)
    words += kept
    words += [f"--java={case.java}"] if case.java and len({side.java for side in run.sides}) > 1 else []
    if not any(word.startswith("--head-benchmark=") for word in kept):
        words.append(f"--benchmark={case.benchmark}")
    for name, value in case.params.items():
        escaped = value.replace(",", "\\,")
        words.append(f"--module={value}" if name == MODULE_PARAM else f"--param={name}={escaped}")
    words += ["--explain"] if case.plan else []
    commands = [*([["pip", "install", source]] if source else []), words + jmh_options]
    return [Paragraph(messages.line("comment.reproduce")), Verbatim("\n".join(map(shlex.join, commands)))]


def _own_flags(command: str) -> tuple[list[str], list[str]]:
    """Return the flags of a run's command that a reproduction needs, and JMH's options with their `--`."""
    words = []
    with suppress(ValueError):
        words = shlex.split(command)
    end = words.index("--") if "--" in words else len(words)
    kept = ["--overlay"] if "--overlay" in words[:end] else []
    for word, following in pairwise([*words[:end], ""]):
        flag, equals, value = word.partition("=")
        if _KEPT_FLAGS.fullmatch(flag) and (value := value if equals else following) != ".":
            kept.append(f"{flag}={value}")
    return kept, words[end:]
