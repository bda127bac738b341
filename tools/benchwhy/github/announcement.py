"""`announce`: a run's findings, told to GitHub."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.analysis import summary
from benchwhy.model.errors import UserError
from benchwhy.model.report import CaseReport, Report
from benchwhy.report import case_labels, diagnosis, layout, markdown, metrics
from benchwhy.store import run_store
from benchwhy.system import cache, processes
from benchwhy.text.document import text_of
from benchwhy.text.messages import Messages

_MARK = "<!-- benchwhy -->"
# GitHub's own account posts for a workflow's token. Anyone could begin a comment with the mark.
_OURS = f'.[] | select(.user.type == "Bot" and (.body | startswith("{_MARK}"))) | .id'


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
    texts = [
        markdown.render(layout.document(*each, messages), messages, links=False)
        for each in zip(reports, runs, strict=True)
    ]
    if pull_request:
        if len(runs) > 1:
            raise UserError(
                "A comment holds one report, and --input has {count}. Merge shards with `report`.", count=len(runs)
            )
        yield _comment(pull_request, f"{_MARK}\n{texts[0]}")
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
            facts = {"title": f"benchwhy: {label}", **_place(case)}
            named = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in facts.items())
            yield Annotation(f"::error {named}::{_escaped(_message(label, case, messages))}")


def _place(case: CaseReport) -> dict[str, str]:
    """Return the first suspect's line, or the line at which a thread hung."""
    waiters = [*(each for cycle in case.hang.cycles for each in cycle), *case.hang.stuck] if case.hang else []
    places = [(each.file, each.line) for each in (case.suspects or [])[:1]]
    places += [(each.at.file, each.at.line) for each in waiters if each.at and each.at.code]
    return next(({"file": file, "line": str(line or 1)} for file, line in places if file), {})


def _message(label: str, case: CaseReport, messages: Messages) -> str:
    if case.explanation_of_time and case.suspects:
        return text_of(diagnosis.sentence(label, case.explanation_of_time, messages))
    if case.verdict == "slower":
        return text_of(metrics.headline(label, case, messages))
    return messages.failure(case.failure or messages.text("lead.case-failed", case=label))


def _escaped(text: str, more: str = "") -> str:
    """As the runner reads a workflow command."""
    return "".join(f"%{ord(letter):02X}" if letter in f"%\r\n{more}" else letter for letter in text)


def _comment(number: int, body: str) -> str:
    issues = "repos/{owner}/{repo}/issues"
    known = _api(f"{issues}/{number}/comments", "--paginate", "--jq", _OURS).split()
    with cache.scratch() as scratch:
        (scratch / "body").write_text(body, encoding="utf-8")
        path, method = (f"{issues}/comments/{known[0]}", "PATCH") if known else (f"{issues}/{number}/comments", "POST")
        _api(path, "--method", method, "--field", f"body=@{scratch / 'body'}", "--silent")
    return f"{'Updated the' if known else 'Added a'} comment on pull request {number}."


def _api(*arguments: str) -> str:
    done = processes.capture([processes.require("gh"), "api", *arguments])
    if done.status != 0:
        raise UserError("gh cannot comment. GH_TOKEN needs `pull-requests: write`.\n{err}", err=done.err[:1000])
    return done.out
