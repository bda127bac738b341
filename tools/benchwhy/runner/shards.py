"""The shards of one run, put together again."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.errors import UserError
from benchwhy.model.notices import notice
from benchwhy.model.run import Run, Shard
from benchwhy.runner.plan_files import StoredPlan
from benchwhy.text.translation import translate

# Both sides of a case were on one worker, so the workers need not be alike.
_MAY_DIFFER = {"machine", "toolchain", "shard"}
_MADE_AGAIN = ("raw", "report.*", "results*", "junit.xml")


def merged(shards: Mapping[Path, Run]) -> Run:
    """Return the whole run, or refuse shards that do not make one."""
    runs = sorted(shards.values(), key=_number)
    _check_complete(shards)
    if failed := next((run for run in runs if run.failure), None):
        return replace(failed, shard=None, recipe={})
    _check_finished(shards)
    _check_alike(shards)
    return _joined(runs)


def of_plan(plan: StoredPlan, shards: Mapping[Path, Run]) -> Run:
    """Return the whole run of a plan. What no shard has delivered is not measured, and leaves the run unfinished."""
    planned = plan.run
    if not shards:
        return replace(planned, recipe={}, finished=not plan.workers)
    count = _count(shards)
    runs = sorted(shards.values(), key=_number)
    if failed := next((run for run in runs if run.failure), None):
        return replace(failed, shard=None, recipe={})
    _check_alike(shards)
    if different := [name for name in ("code", "settings") if planned.recipe.get(name) != runs[0].recipe.get(name)]:
        raise UserError("The shards followed another plan: their {different} differ.", different=", ".join(different))
    for place, case in enumerate(planned.cases):
        case.allocation.place = place
    delivered = {_number(run) for run in runs if run.cases or run.finished}
    for part in (Shard(number, count) for number in range(1, count + 1) if number not in delivered):
        runs.append(replace(planned, cases=part.take(planned.cases), shard=part, machine=runs[0].machine))
    return replace(_joined(runs), finished=all(run.finished for run in runs))


def _joined(runs: list[Run]) -> Run:
    whole = replace(runs[0], sides=[], cases=[], notices=[], shard=None, recipe={})
    whole.created = min(run.created for run in runs)
    whole.seconds = sum(run.seconds for run in runs)
    whole.resumes = max(run.resumes for run in runs)
    whole.changed_settings = list(dict.fromkeys(key for run in runs for key in run.changed_settings))
    starts: dict[object, int] = {}
    for run in runs:
        if (sides := tuple(run.sides)) not in starts:
            starts[sides] = len(whole.sides)
            whole.sides += sides
        whole.notices += [warning for warning in run.notices if warning not in whole.notices]
        for case in run.cases:
            case.spec = replace(case.spec, sides=[starts[sides] + place for place in case.spec.sides])
            case.evidence.machine = None if run.machine == whole.machine else run.machine
            case.prefix_paths(_folder_name(run))
        whole.cases += run.cases
    if not (whole.cases or whole.is_unbuilt):
        raise UserError("No shard has a case. Check --benchmark and --param.")
    _merge_coverage(whole, runs)
    whole.cases.sort(key=lambda case: case.allocation.place or 0)
    if any(case.evidence.machine for case in whole.cases):
        whole.notices.append(notice("several-workers"))
    return whole


def _merge_coverage(whole: Run, shards: Sequence[Run]) -> None:
    """Give the whole run the changed methods that no shard runs, and their lines where the shards stored those."""
    tracing = [run for run in shards if any(case.spec.only_in is None or case.impact.changes for case in run.cases)]
    coverages = [run.change_coverage for run in tracing if run.change_coverage]
    whole.change_coverage = ChangeCoverage.merged(coverages) if tracing and len(coverages) == len(tracing) else None
    unreached = [run.unreached_changes for run in tracing]
    is_known = unreached and None not in unreached
    whole.unreached_changes = sorted(set.intersection(*(set(each or ()) for each in unreached))) if is_known else None


def copy_files(shards: Mapping[Path, Run], target: Path) -> None:
    """Copy each shard's logs, dumps and graphs into the folder of the whole."""
    for folder, run in shards.items():
        # A link could lead anywhere on the machine that merges.
        shutil.copytree(folder, target / _folder_name(run), symlinks=True, ignore=shutil.ignore_patterns(*_MADE_AGAIN))


def _number(run: Run) -> int:
    return run.shard.number if run.shard else 0


def _folder_name(run: Run) -> str:
    return f"shard-{_number(run)}"


def _count(shards: Mapping[Path, Run]) -> int:
    """Return the number of shards that the whole run has, or refuse runs that are not distinct shards of one."""
    if strangers := [folder for folder, run in shards.items() if run.shard is None]:
        raise UserError("{folder} is not a shard, so it cannot be merged with those that are.", folder=strangers[0])
    counts = {run.shard.count for run in shards.values() if run.shard}
    if len(counts) > 1:
        raise UserError(
            "These are shards of different runs: one has {one} of them, and one {other}.",
            one=min(counts),
            other=max(counts),
        )
    seen = Counter(map(_number, shards.values()))
    count = counts.pop()
    if twice := [number for number, times in seen.items() if times > 1]:
        raise UserError("Shard {number}/{count} is there twice. Give each shard once.", number=twice[0], count=count)
    return count


def _check_complete(shards: Mapping[Path, Run]) -> None:
    count = _count(shards)
    seen = set(map(_number, shards.values()))
    if missing := [f"{number}/{count}" for number in range(1, count + 1) if number not in seen]:
        raise UserError(
            "A shard is missing: {missing}. Give each one's folder with --input.", missing=", ".join(missing)
        )


def _check_finished(shards: Mapping[Path, Run]) -> None:
    if unfinished := [folder for folder, run in shards.items() if not run.finished]:
        raise UserError("The shard in {folder} did not finish. Continue it with --resume.", folder=unfinished[0])


def _check_alike(shards: Mapping[Path, Run]) -> None:
    (first_folder, first), *_ = shards.items()
    for folder, run in shards.items():
        different = [
            name for name in run.recipe if name not in _MAY_DIFFER and run.recipe[name] != first.recipe.get(name)
        ]
        if "code" in different:
            ours, theirs = (translate(" and ").join(_commits(shard)) for shard in (first, run))
            raise UserError(
                "The shards measured different commits: {first} has {ours}, and {folder} {theirs}.",
                first=first_folder,
                ours=ours,
                folder=folder,
                theirs=theirs,
            )
        if different:
            raise UserError(
                "The shards in {first} and {folder} differ in their {different}.",
                first=first_folder,
                folder=folder,
                different=", ".join(different),
            )


def _commits(run: Run) -> dict[str, None]:
    names = (((side.commit or side.name)[:12], side.edited) for side in run.sides)
    return dict.fromkeys(translate("{name} with edits", name=name) if edited else name for name, edited in names)
