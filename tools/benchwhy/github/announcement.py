"""A run's report as GitHub's job summary, annotations and pull-request comment."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from benchwhy.analysis import summary
from benchwhy.model.errors import UserError
from benchwhy.model.report import CaseReport, Report
from benchwhy.report import case_labels, explanations, layout, markdown, metrics
from benchwhy.store import run_store
from benchwhy.system import cache, processes
from benchwhy.text.document import text_of
from benchwhy.text.messages import Messages
from benchwhy.text.translation import translate

_MARKER = "<!-- benchwhy -->"
# GitHub's own account posts for a workflow's token. Anyone could begin a comment with the marker.
_BOT_COMMENT_IDS = f'.[] | select(.user.type == "Bot" and (.body | startswith("{_MARKER}"))) | .id'


class Annotation(str):
    """A workflow command of benchwhy's own, which must reach GitHub's runner as it is."""

    __slots__ = ()


def announce(paths: Sequence[Path], messages: Messages, pull_request: int | None = None) -> Iterator[str]:
    """Write the job summary, yield annotations, and keep one comment on a pull request up to date.

    The Markdown is made again from the stored run, whose own report.md a pull request's code could have written.
    """
    runs = [run_store.load(run) for path in paths for run in run_store.runs_under(path)]
    if not runs:
        raise UserError("There is no run in --input. Name a run's folder, or a folder that holds some.")
    reports = list(map(summary.summarise, runs))
    documents = (layout.document(report, run, messages) for report, run in zip(reports, runs, strict=True))
    texts = [markdown.render(blocks, messages, links=False) for blocks in documents]
    if pull_request:
        if len(runs) > 1:
            raise UserError(
                "A comment holds one report, and --input has {count}. Merge shards with `report`.", count=len(runs)
            )
        yield _comment(pull_request, f"{_MARKER}\n{texts[0]}")
        return
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(file).open("a", encoding="utf-8") as page:
            page.write("\n".join(texts))
    else:
        yield from texts
    for report in reports:
        yield from _annotations(report, messages)


def _annotations(report: Report, messages: Messages) -> Iterator[str]:
    for label, case in zip(case_labels.labels(report.cases, messages), report.cases, strict=True):
        if case.verdict in {"slower", "failed"}:
            properties = {"title": f"benchwhy: {label}", **_location(case)}
            assignments = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
            yield Annotation(f"::error {assignments}::{_escaped(_message(label, case, messages))}")


def _location(case: CaseReport) -> dict[str, str]:
    """Return the first suspect's line, or the line at which a thread hung."""
    waiters = [*chain(*case.hang.cycles), *case.hang.stuck] if case.hang else []
    places = [(suspect.file, suspect.line) for suspect in (case.suspects or [])[:1]]
    places += [(waiter.at.file, waiter.at.line) for waiter in waiters if waiter.at and waiter.at.code]
    return next(({"file": file, "line": str(line or 1)} for file, line in places if file), {})


def _message(label: str, case: CaseReport, messages: Messages) -> str:
    if case.explanation_of_verdict and case.suspects:
        return text_of(explanations.sentence(label, case.explanation_of_verdict, messages))
    if case.verdict == "slower":
        return text_of(metrics.headline(label, case, messages))
    return messages.failure(case.failure or messages.text("lead.case-failed", case=label))


def _escaped(text: str, reserved: str = "") -> str:
    """Escape text for a workflow command, as GitHub's runner reads it."""
    return "".join(f"%{ord(letter):02X}" if letter in f"%\r\n{reserved}" else letter for letter in text)


def _comment(number: int, body: str) -> str:
    issues = "repos/{owner}/{repo}/issues"
    ids = _api(f"{issues}/{number}/comments", "--paginate", "--jq", _BOT_COMMENT_IDS).split()
    with cache.scratch() as scratch:
        (scratch / "body").write_text(body, encoding="utf-8")
        path, method = (f"{issues}/comments/{ids[0]}", "PATCH") if ids else (f"{issues}/{number}/comments", "POST")
        _api(path, "--method", method, "--field", f"body=@{scratch / 'body'}", "--silent")
    if ids:
        return translate("Updated the comment on pull request {number}.", number=number)
    return translate("Added a comment on pull request {number}.", number=number)


def _api(*arguments: str) -> str:
    result = processes.capture([processes.require("gh"), "api", *arguments])
    if result.status != 0:
        raise UserError("gh cannot comment. GH_TOKEN needs `pull-requests: write`.\n{output}", output=result.err[:1000])
    return result.out
