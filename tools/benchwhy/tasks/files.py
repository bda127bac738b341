"""The tasks that read existing results."""

from collections.abc import Sequence

from benchwhy.model.errors import Status, UserError
from benchwhy.tasks.flags import READING, Flags
from benchwhy.tasks.wrapper import task

_FILES = "PATH: A file with results, a folder of such files, or a run's folder. Repeatable."
_SETTINGS = "DIR: The folder whose benchwhy.toml has patterns and suites. Default: here."
_PARAM = "NAME=A,B: Read only the cases with one of these values. Repeatable."


@task("diff", [*READING, "threshold", "gate", "strict"], base=_FILES, head=_FILES, project=_SETTINGS, param=_PARAM)
def diff(flags: Flags, base: Sequence[str] = (), head: Sequence[str] = (), over: str | None = None) -> Status:
    """Compare results that were measured elsewhere. Exits 3 if the head is slower.

    Example: benchwhy diff --base before.json --head after.json
    """
    from benchwhy.tasks import requests

    request = requests.request(flags, measures=False, judges=True)
    base_paths, head_paths = requests.paths(base), requests.paths(head)
    from benchwhy.commands.diff import diff

    return diff(request, base_paths, head_paths, over).status


@task(
    "report",
    [*READING, "allow_undecided"],
    input=_FILES,
    project=_SETTINGS,
    param=_PARAM,
    output="DIR: A new or empty folder. Default: a run's own, or else one under .benchwhy/.",
    plan="DIR: The plan that the shards followed. Cases whose shard is missing or unfinished are then left unmeasured.",
)
def report(
    flags: Flags,
    input: Sequence[str] = (),  # noqa: A002
    over: str | None = None,
    plan: str | None = None,
    accept: bool = False,
    accept_from: str | None = None,
    accept_label: str | None = None,
) -> Status:
    """Report on result files, merge shards, or make a run's reports again.

    Example: benchwhy report --input jmh-result.json
    """
    from benchwhy.tasks import requests

    accepting = {"--accept": accept or None, "--accept-from": accept_from, "--accept-label": accept_label}
    given = [flag for flag, value in accepting.items() if value is not None]
    if len(given) > 1:
        raise UserError(
            "{flag} and {other} both say what is accepted. Give one of them.", flag=given[0], other=given[1]
        )
    request, paths = requests.request(flags, measures=False), requests.paths(input)
    folder = requests.folder(plan)
    earlier = requests.folder(accept_from)
    pull_request = requests.pull_request(accept_label, "--accept-label")
    from benchwhy.commands.report import Acceptance, report, report_on_plan

    acceptance = Acceptance(accept, earlier, pull_request)
    if folder:
        return report_on_plan(request, folder, paths, over, acceptance).status
    return report(request, paths, over, acceptance).status


@task("announce", ["lang"])
def announce(_: Flags, input: Sequence[str] = (), comment: str | None = None, link: str | None = None) -> None:  # noqa: A002
    """Give GitHub a run's report as the job summary and annotations, or comment on GitHub or GitLab."""
    from benchwhy.tasks import requests

    pull_request, paths = requests.pull_request(comment, "--comment"), requests.paths(input)
    from benchwhy.ci import announcement

    announcement.publish(paths, pull_request, link)


@task(
    "history",
    [*READING, "threshold"],
    input="DIR: A run's folder, or a folder that holds some. Repeatable. Default, with no store: .benchwhy/.",
    threshold="PERCENT: The smallest step that is shown as a change. Default: 3.",
    project=_SETTINGS,
    param=_PARAM,
)
def history(
    flags: Flags,
    input: Sequence[str] = (),  # noqa: A002
    store: str | None = None,
    branch: str | None = None,
    push: bool = False,
) -> None:
    """Keep runs, and draw their trends and change points by commit.

    Example: benchwhy history --input .benchwhy --store history
    """
    from benchwhy.tasks import requests

    request, paths = requests.request(flags, measures=False), requests.paths(input)
    threshold = requests.default_threshold(flags, request.project)
    folder = None if store is None else requests.paths([store])[0]
    from benchwhy.commands.history import history

    history(request, paths, threshold, folder=folder, branch=branch, push=push)
