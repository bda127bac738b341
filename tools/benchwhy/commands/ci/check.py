"""The jobs of a pull request's check: one plans, some measure, one gives the verdict, and one comments."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchwhy.ci.hosts.interface import COMMITS, EARLIER_REPORT, PLAN, Commits, Host
from benchwhy.commands.ci import child_tasks
from benchwhy.config import settings
from benchwhy.model.errors import Status, UserError
from benchwhy.runner import plan_files
from benchwhy.store import run_store
from benchwhy.system import atomic, console

_FLAGS = "BENCHWHY_FLAGS"
# Whether anything is slower, has failed or is in doubt is for the verdict to say.
_FOR_THE_VERDICT = {Status.FINE, Status.SLOWER, Status.FAILED, Status.IN_DOUBT}


def plan(host: Host) -> Status:
    """Build both sides, plan the comparison, and start as many measuring jobs as it needs."""
    if (host.parts / EARLIER_REPORT).is_dir():
        return Status.FINE
    commits, folder = host.commits(), host.parts / PLAN
    atomic.write(host.parts / COMMITS, msgspec.json.encode(commits))
    planning: list[str | Path] = ["--dry-run", "--traces", host.traces, "--output", folder]
    status = child_tasks.run("compare", *_sides(host, commits), *planning, *_users_flags(host))
    if status not in _FOR_THE_VERDICT:
        return status
    _drop_large_builds(folder, host.most_plan_bytes)
    # A build that failed has left a report in place of the plan.
    host.start_workers(0 if run_store.is_run(folder) else plan_files.load(folder).workers)
    return Status.FINE


def measure(host: Host) -> Status:
    """Measure one shard of the plan, on the commits that the plan was made for."""
    planned = _since_the_plan(host)[0]
    number, count = host.shard()
    words: list[str | Path] = [*_sides(host, run_store.read(planned / COMMITS, Commits)), "--plan", planned / PLAN]
    words += ["--shard", f"{number}/{count}", "--output", host.parts / f"shards/{number}"]
    flags = _without("--workers", [word for word in _users_flags(host) if word != "--all"])
    if settings.open_project(Path(host.project)).harness == "jmh" and "--explain" not in flags:
        words.append("--explain")
    status = child_tasks.run("compare", *words, *flags)
    return Status.FINE if status in _FOR_THE_VERDICT else status


def verdict(host: Host) -> Status:
    """Merge the shards, or take the earlier report, and fail as `compare` would."""
    status = _report(host)
    host.summarise(host.report_folder())
    return status


def advice(host: Host) -> Status:
    """Make the verdict's report, and pass whatever it says. Without a report the job still fails."""
    status = _report(host)
    folder = host.report_folder()
    if run_store.is_run(folder):
        run_store.save(folder, msgspec.structs.replace(run_store.load(folder), is_advisory=True))
    host.summarise(folder)
    return Status.FINE if run_store.is_run(folder) else status


def comment(host: Host) -> Status:
    """Keep the pull request's comment up to date."""
    host.comment()
    return Status.FINE


def _report(host: Host) -> Status:
    attempts = _since_the_plan(host)
    if (earlier := attempts[0] / EARLIER_REPORT).is_dir():
        words = [f"--input={earlier}"]
    else:
        latest = {shard.name: shard for attempt in attempts for shard in sorted(attempt.glob("shards/*"))}
        words = [f"--plan={attempts[0] / PLAN}", *(f"--input={shard}" for shard in latest.values())]
    if host.pull_request:
        words.append(f"--accept-label={host.pull_request}")
    return child_tasks.run("report", *words, "--output", host.report_folder())


def _since_the_plan(host: Host) -> list[Path]:
    """Return what the attempt that last planned has left, and each later one. Older shards followed another plan."""
    attempts = host.received()
    planning = [folder for folder in attempts if (folder / PLAN).is_dir() or (folder / EARLIER_REPORT).is_dir()]
    if not planning:
        raise UserError(
            "There is no plan, so nothing was compared. The job `plan` failed, or its artifact has expired."
        )
    return attempts[attempts.index(planning[-1]) :]


def _sides(host: Host, commits: Commits) -> list[str]:
    judging = ["--settings-from", commits.target] if commits.target else []
    return [*child_tasks.project_flags(host), f"--base={commits.base}", f"--head={commits.head}", *judging]


def _users_flags(host: Host) -> list[str]:
    """Return the workflow's flags for `compare`. What was chosen by hand takes the place of the same flag."""
    flags = child_tasks.words_of(os.environ.get(_FLAGS, ""), _FLAGS)
    if host.choices.suite:
        flags = ["--suite", host.choices.suite, *_without("--suite", flags)]
    if host.choices.benchmark:
        flags = [f"--benchmark={host.choices.benchmark}", *_without("--benchmark", flags)]
    return flags


def _without(flag: str, words: Sequence[str]) -> list[str]:
    """Return words without a flag and its value."""
    with_previous = zip(["", *words], words, strict=False)
    return [word for previous, word in with_previous if flag not in {previous, word.partition("=")[0]}]


def _drop_large_builds(folder: Path, most_bytes: float) -> None:
    builds = folder / plan_files.BUILDS
    if builds.is_dir() and sum(file.stat().st_size for file in folder.rglob("*")) > most_bytes:
        shutil.rmtree(builds)
        console.say("The builds are too large for an artifact, so each measuring job makes its own")
