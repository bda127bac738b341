"""A run's report as a job summary, annotations and a pull request's comment."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from benchwhy.analysis import summary
from benchwhy.ci import annotations, github_comments, gitlab_comments, workflows
from benchwhy.ci.annotations import Annotation
from benchwhy.model.errors import UserError
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.report import comment, layout, markdown
from benchwhy.report.comment import Links
from benchwhy.store import run_store
from benchwhy.system import streams
from benchwhy.text.messages import Messages
from benchwhy.text.translation import translate

_MARKER = "<!-- benchwhy -->"


def publish(paths: Sequence[Path], pull_request: int | None = None, link: str | None = None) -> None:
    """Announce some runs, and print what that yields."""
    for text in announce(paths, Messages(), pull_request, link):
        if isinstance(text, Annotation):
            streams.print_command(text)
        else:
            print(streams.printable(text))


def announce(
    paths: Sequence[Path],
    messages: Messages,
    pull_request: int | None = None,
    link: str | None = None,
) -> Iterator[str]:
    """Write the job summary and yield annotations, or else keep one comment on a pull request up to date.

    The Markdown is made again from the stored run, whose own report.md a pull request's code could have written.
    """
    if link is not None and not re.fullmatch(r"https?://[^\s<>]+", link):
        raise UserError("--link must be an http or https URL, not '{text}'.", text=link)
    runs = [run_store.load(run) for path in paths for run in run_store.runs_under(path)]
    if not runs:
        raise UserError("There is no run in --input. Name a run's folder, or a folder that holds some.")
    reports, links = list(map(summary.summarise, runs)), _links(link)._replace(benchwhy=workflows.own_source())
    texts = [_markdown(report, run, links, messages) for report, run in zip(reports, runs, strict=True)]
    if pull_request:
        if len(runs) > 1:
            raise UserError(
                "A comment holds one report, and --input has {count}. Merge shards with `report`.", count=len(runs)
            )
        host = gitlab_comments if os.environ.get("GITLAB_CI") else github_comments
        if host.put(pull_request, _MARKER, texts[0]):
            yield translate("Updated the comment on pull request {number}.", number=pull_request)
        else:
            yield translate("Added a comment on pull request {number}.", number=pull_request)
        return
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(file).open("a", encoding="utf-8") as page:
            page.write("\n".join(texts))
    else:
        yield from texts
    yield from annotations.of_reports(reports, messages, only_warns=runs[0].is_advisory)


def _markdown(report: Report, run: Run, links: Links, messages: Messages) -> str:
    if report.kind == "compare":
        return markdown.render_comment(*comment.document(report, run, links, messages), messages)
    return markdown.render(layout.document(report, run, messages), messages, links=False)


def _links(link: str | None) -> Links:
    """Return the addresses that the CI system's own variables give."""
    variables = os.environ
    if project := variables.get("CI_PROJECT_URL"):
        return Links(link or variables.get("CI_PIPELINE_URL"), f"{project}/-/blob")
    if not (variables.get("GITHUB_SERVER_URL") and variables.get("GITHUB_REPOSITORY")):
        return Links(link, None)
    project, number = (
        f"{variables['GITHUB_SERVER_URL']}/{variables['GITHUB_REPOSITORY']}",
        variables.get("GITHUB_RUN_ID"),
    )
    return Links(link or (number and f"{project}/actions/runs/{quote(number)}"), f"{project}/blob")
