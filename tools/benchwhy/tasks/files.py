"""The tasks that read results which are there already."""

from collections.abc import Sequence

from invoke.context import Context

from benchwhy.errors import Status
from benchwhy.tasks.flags import Building, Choosing, Reporting
from benchwhy.tasks.wrapper import task

_FILES = "FILE with results, a folder of such files, or a run's folder. Repeatable."
_SETTINGS = "The folder whose benchwhy.toml has patterns and suites. Default: here."
_PARAM = "NAME=VALUE or NAME=A,B, to read only such cases. Repeatable."


@task("diff", base=_FILES, head=_FILES, project=_SETTINGS, param=_PARAM)
def diff(
    _: Context,
    choosing: Choosing,
    reporting: Reporting,
    base: Sequence[str] = (),
    head: Sequence[str] = (),
    threshold: str | None = None,
    over: str | None = None,
    project: str = ".",
) -> Status:
    """Compare results that were measured elsewhere. Exits 3 if the head is slower."""
    from benchwhy.commands import files
    from benchwhy.tasks import reading

    asked = reading.request(Building(project), choosing, reporting, measures=False)
    asked, fraction = reading.with_threshold(asked, threshold)
    return files.diff(asked, reading.paths(base), reading.paths(head), fraction, over).status


@task(
    "report",
    input=_FILES,
    project=_SETTINGS,
    param=_PARAM,
    output="A new or empty folder. Default: a run's own, or else one under .benchwhy/.",
)
def report(
    _: Context,
    choosing: Choosing,
    reporting: Reporting,
    input: Sequence[str] = (),  # noqa: A002
    over: str | None = None,
    project: str = ".",
) -> Status:
    """Report on result files, or make a run's reports again."""
    from benchwhy.commands import files
    from benchwhy.tasks import reading

    asked = reading.request(Building(project), choosing, reporting, measures=False)
    return files.report(asked, reading.paths(input), over).status
