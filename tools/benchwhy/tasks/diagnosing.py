"""The tasks that attach a profiler."""

from invoke.context import Context

from benchwhy.errors import Status
from benchwhy.tasks.flags import Building, Choosing, Lengths, OneSide, Pairing, Reporting, TwoSides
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
    side: OneSide,
    building: Building,
    choosing: Choosing,
    reporting: Reporting,
    lengths: Lengths,
    mode: str = "cpu",
    jfr: bool = False,
) -> Status:
    """Profile one benchmark of one ref.

    JMH's options go after `--`.
    """
    from benchwhy.commands import profile as command
    from benchwhy.tasks import reading

    asked = reading.request(building, choosing, reporting, lengths, jmh=jmh_arguments(context))
    return command.profile(asked, reading.one_ref(side), mode, jfr=jfr).status


@task("explain", benchmark=_ONE_BENCHMARK, java=_ONE_JDK)
def explain(
    context: Context,
    sides: TwoSides,
    building: Building,
    choosing: Choosing,
    reporting: Reporting,
    lengths: Lengths,
    pairing: Pairing,
) -> Status:
    """Name the methods that account for one benchmark's change.

    JMH's options go after `--`.
    """
    from benchwhy.commands import explain as command
    from benchwhy.tasks import reading

    asked = reading.request(building, choosing, reporting, lengths, pairing, jmh=jmh_arguments(context))
    return command.explain(asked, *reading.two_refs(sides, building), asked.count("--pairs", pairing.pairs, 2)).status
