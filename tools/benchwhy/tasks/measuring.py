"""The tasks that give scores and verdicts."""

from collections.abc import Sequence

from invoke.context import Context

from benchwhy.errors import Status
from benchwhy.tasks.wrapper import jmh_arguments, task


@task(
    "compare",
    threshold="The smallest change that matters, in per cent. Default: 3.",
    budget="The time for measuring, such as 10m. Default: 90s a case, and at least 3m.",
    explain="Also name the methods behind each slower case.",
)
def compare(
    context: Context,
    base: str | None = None,
    head: str | None = None,
    pr: str | None = None,
    threshold: str | None = None,
    budget: str | None = None,
    pairs: str | None = None,
    schedule: str = "auto",
    explain: bool = False,
    warmup: str | None = None,
    measure: str | None = None,
    turn: str | None = None,
    project: str = ".",
    output: str | None = None,
    benchmark: Sequence[str] = (),
    param: Sequence[str] = (),
    java: Sequence[str] = (),
    lang: str = "en",
) -> Status:
    """Tell whether the head is slower than the base. Exits 3 if so.

    JMH's options go after `--`.
    """
    from benchwhy import quantities
    from benchwhy.commands import compare as command
    from benchwhy.commands import request

    wishes = request.read_wishes(warmup, measure, turn, schedule)
    asked = request.read(
        project,
        java,
        output=output,
        benchmark=benchmark,
        param=param,
        lang=lang,
        jmh=jmh_arguments(context),
        wishes=wishes,
    )
    settings = asked.project.settings
    allowed = settings.budget if budget is None else budget
    return command.compare(
        asked,
        request.read_ref(base, None, "--base"),
        request.read_ref(head, pr, "--head"),
        threshold=quantities.fraction(settings.threshold if threshold is None else threshold, "--threshold"),
        budget_seconds=None if allowed is None else quantities.seconds(allowed, "--budget"),
        pairs=asked.count("--pairs", pairs, 1),
        explaining=explain,
    ).status


@task("run", forks="How many forks each case gets. Default: 5.")
def run(
    context: Context,
    ref: str | None = None,
    pr: str | None = None,
    forks: str | None = None,
    warmup: str | None = None,
    measure: str | None = None,
    project: str = ".",
    output: str | None = None,
    benchmark: Sequence[str] = (),
    param: Sequence[str] = (),
    java: Sequence[str] = (),
    lang: str = "en",
) -> Status:
    """Measure one ref, on each JDK given.

    JMH's options go after `--`.
    """
    from benchwhy.commands import compare as command
    from benchwhy.commands import request

    wishes = request.read_wishes(warmup, measure)
    asked = request.read(
        project,
        java,
        output=output,
        benchmark=benchmark,
        param=param,
        lang=lang,
        jmh=jmh_arguments(context),
        wishes=wishes,
    )
    return command.run(asked, request.read_ref(ref, pr, "--ref"), asked.count("--forks", forks, 1)).status


@task("report", input="DIR, the folder of a run.", output="A new folder for a copy of the run. Default: its own.")
def report(_: Context, input: Sequence[str] = (), output: str | None = None, lang: str = "en") -> Status:  # noqa: A002
    """Make a run's reports again from its raw results."""
    from pathlib import Path

    from benchwhy.commands import render
    from benchwhy.report.words import Words

    folders = [Path(each).expanduser() for each in input]
    return render.render(folders, Path(output).expanduser() if output else None, Words(lang)).status
