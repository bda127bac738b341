"""The tasks that tell why."""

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

_ONE_BENCHMARK = "NAME or a regex, for one method. Default: the one in benchwhy.toml."
_ONE_JDK = "VERSION or a JDK's folder. Default: JAVA_HOME, or java on PATH."


@task(
    "profile",
    mode="cpu (default), wall, lock, alloc, gc, all (those five), deadlock or none.",
    jfr="Also keep a recording from JMH's JFR profiler.",
    benchmark=_ONE_BENCHMARK,
    java=_ONE_JDK,
    measure="How long each profiler records. Default: 5s.",
)
def profile(
    context: Context,
    side: OneSideFlags,
    building: BuildFlags,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    lengths: DurationFlags,
    mode: str = "cpu",
    jfr: bool = False,
    jmh: str = "",
) -> Status:
    """Profile one benchmark of one ref.

    JMH's options go after `--`.
    """
    from benchwhy.commands import profile as command
    from benchwhy.tasks import requests

    asked = requests.request(building, choosing, reporting, lengths, jmh=jmh_arguments(context, jmh))
    return command.profile(asked, requests.one_ref(side), mode, jfr=jfr).status


@task("explain", benchmark=_ONE_BENCHMARK, java=_ONE_JDK)
def explain(
    context: Context,
    sides: TwoSideFlags,
    building: BuildFlags,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    lengths: DurationFlags,
    pairing: ScheduleFlags,
) -> Status:
    """Name the methods that account for one benchmark's change.

    JMH's options go after `--`.
    """
    from benchwhy.commands import explain as command
    from benchwhy.tasks import requests

    asked = requests.request(building, choosing, reporting, lengths, pairing, jmh=jmh_arguments(context))
    return command.explain(
        asked, requests.two_refs(sides, building), requests.count(asked, "--pairs", pairing.pairs, 2)
    ).status


@task(
    "bisect",
    good="A ref that was fast.",
    bad="A later ref that is slow. Default: HEAD.",
    benchmark="REGEX, or a name such as Class.method. The case that slowed most is followed.",
    java=_ONE_JDK,
    budget="The time for each of the two verdicts, on the ends and on the culprit. Default: as in compare.",
)
def bisect(
    context: Context,
    building: BuildFlags,
    choosing: SelectionFlags,
    reporting: OutputFlags,
    resuming: ResumeFlags,
    lengths: DurationFlags,
    good: str | None = None,
    bad: str = "HEAD",
    threshold: str | None = None,
    budget: str | None = None,
    gate: str | None = None,
) -> Status:
    """Find the commit behind a slowdown, and explain it. Exits 3 if there is a slowdown.

    JMH's options go after `--`.
    """
    from benchwhy.commands import bisect as command
    from benchwhy.model.errors import UserError
    from benchwhy.tasks import requests

    if not (good and bad):
        raise UserError("bisect needs --good REF, a commit that was fast, and takes --bad REF, one that is slow.")
    asked = requests.request(
        building, choosing, reporting, lengths, gating=GateFlags(gate), resuming=resuming, jmh=jmh_arguments(context)
    )
    asked = requests.with_thresholds(asked, choosing.suite, threshold)
    return command.bisect(asked, good, bad, requests.budget(asked, budget)).status
