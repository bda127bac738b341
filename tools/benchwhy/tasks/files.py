"""The tasks that read results which are there already."""

from collections.abc import Sequence

from invoke.context import Context

from benchwhy.model.errors import Status
from benchwhy.tasks.flags import BuildFlags, GateFlags, OutputFlags, SelectionFlags
from benchwhy.tasks.wrapper import task

_FILES = "FILE with results, a folder of such files, or a run's folder. Repeatable."
_SETTINGS = "The folder whose benchwhy.toml has patterns and suites. Default: here."
_PARAM = "NAME=VALUE or NAME=A,B, to read only such cases. Repeatable."


@task("diff", base=_FILES, head=_FILES, project=_SETTINGS, param=_PARAM)
def diff(
    _: Context,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    gating: GateFlags,
    base: Sequence[str] = (),
    head: Sequence[str] = (),
    threshold: str | None = None,
    over: str | None = None,
    project: str = ".",
) -> Status:
    """Compare results that were measured elsewhere. Exits 3 if the head is slower."""
    from benchwhy.commands import diff as command
    from benchwhy.tasks import requests

    asked = requests.request(BuildFlags(project), choosing, reporting, gating=gating, measures=False)
    asked = requests.with_thresholds(asked, choosing.suite, threshold)
    return command.diff(asked, requests.paths(base), requests.paths(head), over).status


@task(
    "report",
    input=_FILES,
    project=_SETTINGS,
    param=_PARAM,
    output="A new or empty folder. Default: a run's own, or else one under .benchwhy/.",
)
def report(
    _: Context,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    input: Sequence[str] = (),  # noqa: A002
    over: str | None = None,
    project: str = ".",
) -> Status:
    """Report on result files, merge shards, or make a run's reports again."""
    from benchwhy.commands import report as command
    from benchwhy.tasks import requests

    asked = requests.request(BuildFlags(project), choosing, reporting, measures=False)
    return command.report(asked, requests.paths(input), over).status


@task(
    "announce",
    input="A run's folder, or a folder that holds some. Repeatable.",
    comment="The number of a pull request. Its one comment is written, in place of the summary.",
)
def announce(_: Context, input: Sequence[str] = (), comment: str | None = None, lang: str = "en") -> None:  # noqa: A002
    """Give GitHub a run's report as the job summary, and its regressions as annotations."""
    from benchwhy.config import quantities
    from benchwhy.github import announcement as command
    from benchwhy.system import streams
    from benchwhy.tasks import requests
    from benchwhy.text.messages import Messages

    number = None if comment is None else quantities.count(comment, "--comment", 1, 999_999_999)
    for text in command.announce(requests.paths(input), Messages(lang), number):
        if isinstance(text, command.Annotation):
            streams.print_command(text)
        else:
            print(streams.printable(text))


@task(
    "history",
    input="A run's folder, or a folder that holds some. Repeatable. Default, with no store: .benchwhy/.",
    store="The folder that keeps the history. The runs in --input are added to it.",
    branch="NAME of the git branch that keeps the history, in place of --store.",
    push="Add the runs to the remote's branch, and not to the local one.",
    threshold="The smallest step that is shown as a change, in per cent. Default: 3.",
    project=_SETTINGS,
    param=_PARAM,
)
def history(
    _: Context,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    input: Sequence[str] = (),  # noqa: A002
    store: str | None = None,
    branch: str | None = None,
    push: bool = False,
    threshold: str | None = None,
    project: str = ".",
) -> None:
    """Keep runs, and draw their trends and change points by commit."""
    from benchwhy.commands import history as command
    from benchwhy.tasks import requests

    asked = requests.request(BuildFlags(project), choosing, reporting, measures=False)
    fraction = requests.default_threshold(asked, threshold)
    folder = None if store is None else requests.paths([store])[0]
    command.history(asked, requests.paths(input), fraction, folder=folder, branch=branch, push=push)
