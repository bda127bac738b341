"""The tasks that give scores and verdicts."""

from collections.abc import Sequence

from invoke.context import Context

from benchwhy.errors import Status
from benchwhy.tasks.flags import Building, Choosing, Lengths, OneSide, Pairing, Reporting, TwoSides
from benchwhy.tasks.wrapper import jmh_arguments, task


@task(
    "compare",
    threshold="The smallest change that matters, in per cent. Default: 3.",
    budget="The time for measuring, such as 10m. Default: 90s a case, or what a first verdict takes.",
    explain="Also name the methods behind each slower case.",
)
def compare(
    context: Context,
    sides: TwoSides,
    building: Building,
    choosing: Choosing,
    reporting: Reporting,
    lengths: Lengths,
    pairing: Pairing,
    threshold: str | None = None,
    budget: str | None = None,
    explain: bool = False,
) -> Status:
    """Tell whether the head is slower than the base. Exits 3 if so.

    JMH's options go after `--`.
    """
    from dataclasses import replace

    from benchwhy import quantities
    from benchwhy.commands import compare as command
    from benchwhy.tasks import reading

    asked = reading.request(building, choosing, reporting, lengths, pairing, jmh=jmh_arguments(context))
    settings = asked.project.settings
    allowed = settings.budget if budget is None else budget
    return command.compare(
        asked if threshold is None else replace(asked, thresholds={}),
        *reading.two_refs(sides, building),
        threshold=quantities.fraction(settings.threshold if threshold is None else threshold, "--threshold"),
        budget_seconds=None if allowed is None else quantities.seconds(allowed, "--budget"),
        pairs=asked.count("--pairs", pairing.pairs, 1),
        explaining=explain,
    ).status


@task("run", forks="How many forks each case gets. Default: 5.")
def run(
    context: Context,
    side: OneSide,
    building: Building,
    choosing: Choosing,
    reporting: Reporting,
    lengths: Lengths,
    forks: str | None = None,
) -> Status:
    """Measure one ref, on each JDK given.

    JMH's options go after `--`.
    """
    from benchwhy.commands import compare as command
    from benchwhy.tasks import reading

    asked = reading.request(building, choosing, reporting, lengths, jmh=jmh_arguments(context))
    return command.run(asked, reading.one_ref(side), asked.count("--forks", forks, 1)).status


@task("report", input="DIR, the folder of a run.", output="A new folder for a copy of the run. Default: its own.")
def report(_: Context, input: Sequence[str] = (), output: str | None = None, lang: str = "en") -> Status:  # noqa: A002
    """Make a run's reports again from its raw results."""
    from pathlib import Path

    from benchwhy.commands import render
    from benchwhy.report.words import Words

    folders = [Path(each).expanduser() for each in input]
    return render.render(folders, Path(output).expanduser() if output else None, Words(lang)).status
