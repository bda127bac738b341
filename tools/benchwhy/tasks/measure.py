"""The tasks that give scores and verdicts."""

from benchwhy.model.errors import Status, UserError
from benchwhy.tasks.flags import BUILD, MEASURING, ONE_SIDE, SCHEDULE, SELECTION, TWO_SIDES, VERDICT, Flags
from benchwhy.tasks.wrapper import task

_USUAL_WORKERS = 8


@task(
    "compare",
    [
        *TWO_SIDES,
        *MEASURING,
        *SCHEDULE,
        "all",
        "traces",
        "resume",
        "shard",
        "budget",
        "parallel",
        *VERDICT,
        "settings_from",
    ],
    takes_jmh_options=True,
)
def compare(
    flags: Flags,
    explain: bool = False,
    explain_faster: bool = False,
    dry_run: bool = False,
    plan: str | None = None,
    workers: str | None = None,
    rotate: str | None = None,
) -> Status:
    """Tell whether the head is slower than the base, in the cases that the change reaches. Exits 3 if so.

    Example: benchwhy compare --base main --benchmark Parser.parse --explain
    """
    from benchwhy.config import quantities
    from benchwhy.tasks import requests

    if workers is not None and not dry_run:
        raise UserError("--workers is for the plan that --dry-run makes. To measure one worker's part, use --shard.")
    most_workers = _USUAL_WORKERS if workers is None else quantities.count(workers, "--workers", 1, 200)
    if dry_run and (given := requests.first_given({"--plan": plan, "--shard": flags.shard, "--resume": flags.resume})):
        raise UserError("--dry-run plans a whole new comparison, so it cannot take {flag}.", flag=given)
    if plan is not None and flags.all:
        raise UserError("The plan says which cases are measured. Give --all to --dry-run instead.")
    request, refs = requests.request(flags, judges=True), requests.two_refs(flags)
    budget, pairs = requests.budget_seconds(flags, request.project), requests.count(request, "--pairs", flags.pairs)
    if rotate is not None and not (pairs and flags.all):
        raise UserError("In a comparison, --rotate needs --all and --pairs.")
    folder = requests.folder(plan)
    from benchwhy.commands import compare

    options = compare.Options(budget, pairs, explain or explain_faster, flags.all, folder, explain_faster, rotate)
    return (
        compare.dry_run(request, refs, options, most_workers)
        if dry_run
        else compare.compare(request, refs, options).status
    )


@task("trace", [*ONE_SIDE, *BUILD, *SELECTION, "traces", "lang"], takes_jmh_options=True)
def trace(flags: Flags) -> None:
    """Record the code that each case of a ref runs, so that later comparisons need not.

    Example: benchwhy trace --ref main --traces traces
    """
    from benchwhy.tasks import requests

    request, ref = requests.request(flags), requests.one_ref(flags)
    from benchwhy.commands.trace import trace

    print(trace(request, ref))


@task(
    "run",
    [*ONE_SIDE, *MEASURING, "resume", "shard", "budget"],
    takes_jmh_options=True,
    budget="TIME: The most time to take after the build. Cases that do not fit are left out. Default: no limit.",
)
def run(flags: Flags, forks: str | None = None, rotate: str | None = None) -> Status:
    """Measure one ref, on each JDK given.

    Example: benchwhy run --ref main --java 17 --java 21
    """
    from benchwhy.config import quantities
    from benchwhy.tasks import requests

    request = requests.request(flags)
    ref, fork_count = requests.one_ref(flags), requests.count(request, "--forks", forks)
    budget = None if flags.budget is None else quantities.seconds(flags.budget, "--budget")
    from benchwhy.commands.run import run

    return run(request, ref, fork_count, budget, rotate).status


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
