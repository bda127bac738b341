"""The jobs of the nightly run: one fills the cache, some measure the default branch, and one keeps the history."""

import os
from pathlib import Path

from benchwhy.ci.hosts.interface import Host, variable
from benchwhy.commands.ci import child_tasks
from benchwhy.config import quantities, settings
from benchwhy.model.errors import Status
from benchwhy.system import console

_BUDGET = "BENCHWHY_NIGHTLY_BUDGET"
_BRANCH = "benchwhy-history"
_PAIRS_WITH_ANCHOR = 8


def fill_cache(host: Host) -> Status:
    """Download what the build needs, and trace for as long as the budget lasts. The next night goes on from there."""
    is_jmh = settings.open_project(Path(host.project)).harness == "jmh"
    task = ["trace", f"--traces={host.traces}"] if is_jmh else ["build"]
    status = child_tasks.run(*task, *child_tasks.project_flags(host), "--ref=HEAD", seconds=_budget_seconds())
    if status != Status.INTERRUPTED:
        return status
    console.say("The budget has ended, and the cache keeps what is done")
    return Status.FINE


def measure(host: Host) -> Status:
    """Measure the cases of one shard that have waited longest. A comparison with an anchor gets half of the budget."""
    tasks = {"scores": ["run", "--ref=HEAD"]}
    if anchor := os.environ.get("BENCHWHY_ANCHOR"):
        tasks["anchor"] = ["compare", f"--base={anchor}", "--head=HEAD", "--all", f"--pairs={_PAIRS_WITH_ANCHOR}"]
        tasks["anchor"].append("--allow-undecided")
    number, count = host.shard()
    folder = host.parts / f"nights/{number}"
    shared = [*child_tasks.project_flags(host), f"--shard={number}/{count}", f"--rotate={_BRANCH}"]
    shared.append(f"--budget={_budget_seconds() / len(tasks):f}")
    statuses = [child_tasks.run(*task, *shared, "--output", folder / name) for name, task in tasks.items()]
    host.summarise(folder)
    return child_tasks.first_fault(statuses)


def add_to_history(host: Host) -> Status:
    """Push the night's runs to the history's branch, whatever their status, and draw the trends."""
    runs = [f"--input={night}" for attempt in host.received() for night in attempt.glob("nights")]
    folder = host.results / "history"
    words = ["--project", host.project, *runs, f"--branch={_BRANCH}", "--push", f"--output={folder}"]
    status = child_tasks.run("history", *words, env=host.allow_pushing())
    host.summarise(folder)
    return status


def _budget_seconds() -> float:
    return quantities.seconds(variable(_BUDGET), _BUDGET)
