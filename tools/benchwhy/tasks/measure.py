"""The tasks that give scores and verdicts."""

from invoke.context import Context

from benchwhy.model.errors import Status
from benchwhy.tasks.flags import (
    BuildFlags,
    DurationFlags,
    GateFlags,
    OneSideFlags,
    OutputFlags,
    ResumeFlags,
    ScheduleFlags,
    SelectionFlags,
    TwoSideFlags,
)
from benchwhy.tasks.wrapper import jmh_arguments, task


@task(
    "compare",
    budget="The time for measuring, such as 10m. Default: 90s a case, or what a first verdict takes.",
    explain="Also name the methods behind each slower case.",
)
def compare(
    context: Context,
    sides: TwoSideFlags,
    building: BuildFlags,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    resuming: ResumeFlags,
    lengths: DurationFlags,
    pairing: ScheduleFlags,
    gating: GateFlags,
    threshold: str | None = None,
    budget: str | None = None,
    explain: bool = False,
    shard: str | None = None,
) -> Status:
    """Tell whether the head is slower than the base. Exits 3 if so.

    JMH's options go after `--`.
    """
    from benchwhy.commands import compare as command
    from benchwhy.tasks import requests

    asked = requests.request(
        building, choosing, reporting, lengths, pairing, gating=gating, resuming=resuming, jmh=jmh_arguments(context)
    )
    asked = requests.with_thresholds(requests.with_shard(asked, shard), choosing.suite, threshold)
    return command.compare(
        asked,
        requests.two_refs(sides, building),
        budget_seconds=requests.budget(asked, budget),
        pairs=requests.count(asked, "--pairs", pairing.pairs, 1),
        explain=explain,
    ).status


@task("run", forks="How many forks each case gets. Default: 5.")
def run(
    context: Context,
    side: OneSideFlags,
    building: BuildFlags,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    resuming: ResumeFlags,
    lengths: DurationFlags,
    forks: str | None = None,
    shard: str | None = None,
) -> Status:
    """Measure one ref, on each JDK given.

    JMH's options go after `--`.
    """
    from benchwhy.commands import run as command
    from benchwhy.tasks import requests

    asked = requests.request(building, choosing, reporting, lengths, resuming=resuming, jmh=jmh_arguments(context))
    return command.run(
        requests.with_shard(asked, shard), requests.one_ref(side), requests.count(asked, "--forks", forks, 1)
    ).status


@task(
    "scale",
    over="NAME of the parameter that is the size.",
    base="The ref to compare the growth with. Without any flag for two sides, one ref is measured.",
    pairs="How many forks, or pairs of forks, each size gets. Default: 4.",
)
def scale(
    context: Context,
    sides: TwoSideFlags,
    building: BuildFlags,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    resuming: ResumeFlags,
    lengths: DurationFlags,
    pairing: ScheduleFlags,
    over: str | None = None,
    ref: str | None = None,
    jar: str | None = None,
) -> Status:
    """Tell how cost grows with a parameter. Of two refs, exits 3 if the head's shape is worse.

    JMH's options go after `--`.
    """
    from benchwhy.commands import scale as command
    from benchwhy.model.errors import UserError
    from benchwhy.tasks import requests

    if not over:
        raise UserError("scale needs --over NAME, the parameter that is the size. `list` shows the parameters.")
    asked = requests.request(
        building, choosing, reporting, lengths, pairing, resuming=resuming, jmh=jmh_arguments(context)
    )
    refs = requests.one_or_two_refs(OneSideFlags(ref, None, jar), sides, building)
    return command.scale(asked, refs, over, requests.count(asked, "--pairs", pairing.pairs, 1)).status
