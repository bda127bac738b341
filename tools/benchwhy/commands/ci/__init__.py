"""`ci`: the jobs of the workflows that `init` writes. Each is a function of the CI system, and calls other tasks."""

import os
from collections.abc import Callable

from benchwhy.ci.hosts.github import GitHub
from benchwhy.ci.hosts.gitlab import GitLab
from benchwhy.ci.hosts.interface import Host
from benchwhy.commands.ci import by_hand, check, nightly
from benchwhy.model.errors import Status, UserError
from benchwhy.text.translation import suggest

_JOBS: dict[str, Callable[[Host], Status]] = {
    "plan": check.plan,
    "measure": check.measure,
    "verdict": check.verdict,
    "advice": check.advice,
    "comment": check.comment,
    "cache": nightly.fill_cache,
    "night": nightly.measure,
    "history": nightly.add_to_history,
}


def ci(job: str | None) -> Status:
    """Do a job. On GitHub, the default is what the action was given."""
    if os.environ.get("GITLAB_CI"):
        return _job(job or "")(GitLab())
    if not os.environ.get("GITHUB_ACTIONS"):
        raise UserError("`ci` is for the workflows that `init` writes. Elsewhere, use `compare`.")
    host = GitHub()
    job = job or host.inputs.job
    if job == "profile":
        return by_hand.profile(host)
    return _job(job)(host) if job else by_hand.task(host)


def _job(name: str) -> Callable[[Host], Status]:
    if name not in _JOBS:
        raise UserError("There is no job '{name}'. {hint}", name=name, hint=suggest(name, _JOBS))
    return _JOBS[name]
