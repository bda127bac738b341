"""The tasks that give scores and verdicts."""

from benchwhy.model.errors import Status, UserError
from benchwhy.tasks.flags import MEASURING, ONE_SIDE, SCHEDULE, TWO_SIDES, Flags
from benchwhy.tasks.wrapper import task


@task(
    "compare",
    [*TWO_SIDES, *MEASURING, *SCHEDULE, "resume", "shard", "budget", "threshold", "gate", "strict"],
    takes_jmh_options=True,
)
def compare(flags: Flags, explain: bool = False) -> Status:
    """Tell whether the head is slower than the base. Exits 3 if so.

    Example: benchwhy compare --base main --benchmark Parser.parse --explain
    """
    from benchwhy.tasks import requests

    request, refs = requests.request(flags, judges=True), requests.two_refs(flags)
    budget, pairs = requests.budget_seconds(flags, request.project), requests.count(request, "--pairs", flags.pairs)
    from benchwhy.commands.compare import compare

    return compare(request, refs, budget_seconds=budget, pairs=pairs, explain=explain).status


@task("run", [*ONE_SIDE, *MEASURING, "resume", "shard"], takes_jmh_options=True)
def run(flags: Flags, forks: str | None = None) -> Status:
    """Measure one ref, on each JDK given.

    Example: benchwhy run --ref main --java 17 --java 21
    """
    from benchwhy.tasks import requests

    request = requests.request(flags)
    ref, fork_count = requests.one_ref(flags), requests.count(request, "--forks", forks)
    from benchwhy.commands.run import run

    return run(request, ref, fork_count).status


@task(
    "scale",
    [*TWO_SIDES, "ref", "jar", *MEASURING, *SCHEDULE, "resume"],
    takes_jmh_options=True,
    over="NAME: The parameter that is the size.",
    base="REF: The ref to compare the growth with. Without any flag for two sides, one ref is measured.",
    pairs="N: How many forks, or pairs of forks, each size gets. Default: 4.",
)
def scale(flags: Flags, over: str | None = None) -> Status:
    """Tell how cost grows with a parameter. Of two refs, exits 3 if the head's shape is worse.

    Example: benchwhy scale --benchmark Parser.parse --over size --base main
    """
    from benchwhy.tasks import requests

    if not over:
        raise UserError("scale needs --over NAME, the parameter that is the size. `list` shows the parameters.")
    request = requests.request(flags)
    refs, pairs = requests.one_or_two_refs(flags), requests.count(request, "--pairs", flags.pairs)
    from benchwhy.commands.scale import scale

    return scale(request, refs, over, pairs).status
