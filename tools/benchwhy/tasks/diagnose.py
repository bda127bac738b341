"""The tasks that tell why a benchmark is slow."""

from benchwhy.model.errors import Status, UserError
from benchwhy.tasks.flags import MEASURING, ONE_SIDE, SCHEDULE, TWO_SIDES, Flags
from benchwhy.tasks.wrapper import task

_ONE_BENCHMARK = "NAME: A name or a regex, for one method. Default: the one in benchwhy.toml."
_ONE_JDK = "JDK: A version or a JDK's folder. Default: JAVA_HOME, or java on PATH."


@task(
    "profile",
    [*ONE_SIDE, *MEASURING, "jmh"],
    takes_jmh_options=True,
    benchmark=_ONE_BENCHMARK,
    java=_ONE_JDK,
    measure="TIME: How long each profiler records. Default: 5s.",
)
def profile(flags: Flags, mode: str | None = None, jfr: bool = False) -> Status:
    """Profile one benchmark of one ref.

    Example: benchwhy profile --benchmark Parser.parse --mode alloc
    """
    from benchwhy.tasks import requests

    request, ref = requests.request(flags, profiles=True), requests.one_ref(flags)
    from benchwhy.commands.profile import profile

    return profile(request, ref, mode, jfr=jfr).status


@task(
    "explain",
    [*TWO_SIDES, "ref", "jar", *MEASURING, *SCHEDULE],
    takes_jmh_options=True,
    benchmark=_ONE_BENCHMARK,
    java=_ONE_JDK,
    ref="REF: Tell why this one ref's score is unstable, in place of a change.",
    forks="N: With --ref or --jar, how many forks to run. Default: 16, or fewer if they are slow.",
)
def explain(flags: Flags, metric: str | None = None, forks: str | None = None) -> Status:
    """Name the methods that account for one benchmark's change, or for its unstable score.

    Example: benchwhy explain --base main --benchmark Parser.parse
    """
    from benchwhy.model import metrics
    from benchwhy.tasks import requests

    request = requests.request(flags)
    if flags.ref is not None or flags.jar is not None:
        if given := requests.first_given({"--pairs": flags.pairs, "--metric": metric}):
            raise UserError("{flag} is for explaining a change, and --ref and --jar have one side.", flag=given)
        [ref], count = requests.one_or_two_refs(flags), requests.count(request, "--forks", forks, least=4)
        from benchwhy.commands.explain import explain_instability

        return explain_instability(request, ref, count).status
    if forks is not None:
        raise UserError("--forks is for one ref's instability. Add --ref, or use --pairs.")
    if metric is not None and metrics.family(metric) not in metrics.EXPLAINED:
        names = ", ".join(metrics.EXPLAINED).replace(metrics.MEMBER, f"{metrics.MEMBER}:NAME")
        raise UserError("--metric must be one of {names}, not '{text}'.", names=names, text=metric)
    refs, pairs = requests.two_refs(flags), requests.count(request, "--pairs", flags.pairs, least=2)
    from benchwhy.commands.explain import explain

    return explain(request, refs, pairs, metric).status


@task(
    "bisect",
    [*MEASURING, "all", "traces", "resume", "budget", "parallel", "threshold", "gate"],
    takes_jmh_options=True,
    benchmark="REGEX: A regex, or a name such as Class.method. The case that slowed most is followed.",
    java=_ONE_JDK,
    all="Measure every selected case and every commit that is tried, whatever they change.",
    budget="TIME: The time for each of the two verdicts, on the ends and on the culprit. Default: as in compare.",
)
def bisect(flags: Flags, good: str | None = None, bad: str = "HEAD") -> Status:
    """Find the commit behind a slowdown, and explain it. Exits 3 if there is a slowdown.

    Example: benchwhy bisect --good v1.2.0 --benchmark Parser.parse
    """
    from benchwhy.tasks import requests

    if not (good and bad):
        raise UserError("bisect needs --good REF, a commit that was fast, and takes --bad REF, one that is slow.")
    request = requests.request(flags, judges=True)
    budget = requests.budget_seconds(flags, request.project)
    from benchwhy.commands.bisect import bisect

    return bisect(request, good, bad, budget, measures_all=flags.all).status
