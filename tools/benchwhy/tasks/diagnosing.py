"""The tasks that attach a profiler."""

from collections.abc import Sequence

from invoke.context import Context

from benchwhy.errors import Status
from benchwhy.tasks.wrapper import jmh_arguments, task

_ONE_BENCHMARK = "NAME or a regex, for one method. Default: the one in benchwhy.toml."
_ONE_JDK = "VERSION or a JDK's folder. Default: JAVA_HOME, or java on PATH."


@task(
    "profile",
    mode="cpu (default), wall, lock, alloc, gc, all or none.",
    jfr="Also keep a recording from JMH's JFR profiler.",
    benchmark=_ONE_BENCHMARK,
    java=_ONE_JDK,
    measure="How long each profiler records. Default: 5s.",
)
def profile(
    context: Context,
    mode: str = "cpu",
    jfr: bool = False,
    ref: str | None = None,
    pr: str | None = None,
    warmup: str | None = None,
    measure: str | None = None,
    project: str = ".",
    output: str | None = None,
    benchmark: Sequence[str] = (),
    param: Sequence[str] = (),
    java: Sequence[str] = (),
    lang: str = "en",
) -> Status:
    """Profile one benchmark of one ref.

    JMH's options go after `--`.
    """
    from benchwhy.commands import profile as command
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
    return command.profile(asked, request.read_ref(ref, pr, "--ref"), mode, jfr=jfr).status


@task("explain", benchmark=_ONE_BENCHMARK, java=_ONE_JDK)
def explain(
    context: Context,
    base: str | None = None,
    head: str | None = None,
    pr: str | None = None,
    pairs: str | None = None,
    schedule: str = "auto",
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
    """Name the methods that account for one benchmark's change.

    JMH's options go after `--`.
    """
    from benchwhy.commands import explain as command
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
    refs = request.read_ref(base, None, "--base"), request.read_ref(head, pr, "--head")
    return command.explain(asked, *refs, asked.count("--pairs", pairs, 2)).status
