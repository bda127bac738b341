"""The action's first step. It has GitHub's token, which a job that runs a pull request's code does not have later."""

import os
import shutil
import sys
from pathlib import Path

import msgspec

from benchwhy.builds.tools.interface import build_tools
from benchwhy.ci import git_credentials, github_reports
from benchwhy.ci.github_api import PullRequest
from benchwhy.ci.hosts import github_files
from benchwhy.ci.hosts.github_files import Event, Inputs, Prepared
from benchwhy.ci.hosts.interface import EARLIER_REPORT, Commits, checkout, variable
from benchwhy.config.settings import FILE_NAME
from benchwhy.git.repositories import Repository
from benchwhy.model.errors import UserError
from benchwhy.model.run import Run
from benchwhy.store import run_store
from benchwhy.system import atomic, cache, console

_BUILDING_JOBS = {"plan", "measure", "cache", "night", "profile"}
# The artifacts of earlier jobs that a job needs.
_NEEDS = {
    "measure": "benchwhy-part-plan-*",
    "verdict": "benchwhy-part-*",
    "advice": "benchwhy-part-*",
    "history": "benchwhy-night-*",
}
# A plan has the builds, so it is not kept for as long as a report.
_DAYS_FOR_PLANS = 3
# These events change no commit, unless an edit is of the target branch. A label may come before `opened` does.
_SAME_COMMITS = {"opened", "edited", "labeled", "unlabeled"}


def prepare() -> None:
    """Fetch what the job needs, and tell the later steps what to install, to download and to keep."""
    try:
        inputs = msgspec.json.decode(variable("BENCHWHY_INPUTS"), type=Inputs)
    except msgspec.DecodeError as error:
        raise UserError("BENCHWHY_INPUTS must have the action's inputs as JSON: {error}", error=error) from error
    event = github_files.event()
    _add_to_path()
    _trust_checkout()
    os.environ |= git_credentials.variables("x-access-token", "GH_TOKEN")
    commits = _commits(event) if inputs.job in {"plan", "measure", "profile"} else None
    has_report = inputs.job == "plan" and commits is not None and _take_earlier_report(event, commits, inputs.project)
    outputs = _artifact(inputs.job, event) | {"needs": _NEEDS.get(inputs.job, "")}
    if not inputs.job:
        outputs["java"] = _jdks(inputs.build_java, inputs.java)
    elif inputs.job in _BUILDING_JOBS and not has_report:
        outputs["java"] = _jdks(inputs.build_java, event.input("java") or inputs.java)
        outputs["cache"] = "\n".join(_cached_folders())
    github_files.set_outputs(outputs)
    atomic.write(github_files.folder("prepared.json"), msgspec.json.encode(Prepared(inputs, commits)))


def _add_to_path() -> None:
    """Give later steps this benchwhy, and not the Python beside it."""
    link = github_files.folder("path") / "benchwhy"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(Path(sys.executable).with_name("benchwhy"))
    github_files.append("GITHUB_PATH", f"{link.parent}\n")


def _trust_checkout() -> None:
    """Let git read the checkout, which in a container belongs to another user than the one who runs the steps."""
    here = Repository(Path.cwd())
    if (here.root / ".git").exists() and here.ask("rev-parse") is None:
        here.git("config", "--global", "--add", "safe.directory", here.root)


def _commits(event: Event) -> Commits | None:
    """Return the commits of the run's pull request, if it has one."""
    repository = checkout()
    if event.number is None:
        return None
    if event.pull_request:
        head = event.pull_request.head.sha
        _check_is_latest(repository, event.pull_request)
    else:
        head = repository.pull_request(event.number)
    # A pull request's run has checked out its trial merge, whose parents are the target branch and the head.
    is_trial_merge = event.pull_request and repository.local("HEAD^2") == head
    target = repository.commit("HEAD^1") if is_trial_merge else repository.pull_request_target(event.number, head)
    return Commits(repository.merge_base(head, target), head, target)


def _check_is_latest(repository: Repository, pull: PullRequest) -> None:
    """End a job whose commit a later push has replaced. If that cannot be told, the job goes on."""
    listed = repository.ask("ls-remote", "origin", f"refs/pull/{pull.number}/head")
    latest = listed.split()[0] if listed else pull.head.sha
    if repository.ask("merge-base", "--is-ancestor", latest, pull.head.sha) is None:
        raise UserError("Pull request {number} has a newer commit, so this one is not measured.", number=pull.number)


def _take_earlier_report(event: Event, commits: Commits, project: str) -> bool:
    """Pass on the report that an earlier run made of the same comparison, and tell whether there is one."""
    pull = event.pull_request
    if not pull or event.action not in _SAME_COMMITS or "base" in event.changes or github_files.attempt() > 1:
        return False
    try:
        if (artifact := github_reports.last_of_head(pull)) is None:
            return False
        with cache.scratch() as scratch:
            report = github_reports.download(artifact, pull.number, scratch)
            if not _is_of(run_store.load(report), commits, project):
                return False
            shutil.copytree(report, github_files.parts() / EARLIER_REPORT)
    except UserError as error:
        console.say("No earlier report can be had, so the commits are measured. {error}", error=error)
        return False
    console.say("These commits have a report already, which is judged again")
    return True


def _is_of(run: Run, commits: Commits, project: str) -> bool:
    """Tell whether a run compared these commits, with the settings that the target branch has now."""
    if {side.commit for side in run.sides} != {commits.base, commits.head}:
        return False
    repository, file = checkout(), Path(project, FILE_NAME)
    then = repository.local(run.settings_from or commits.target or "")
    return then is not None and repository.content(then, file) == repository.content(commits.target or then, file)


def _artifact(job: str, event: Event) -> dict[str, object]:
    """Return the name and the folder of what a job keeps. A part's name has the attempt, so none replaces another."""
    out, attempt = github_files.folder("out"), github_files.attempt()
    if job == "plan":
        return {"artifact": f"benchwhy-part-plan-{attempt}", "path": out, "days": _DAYS_FOR_PLANS}
    if job in {"measure", "night"}:
        kind = "part" if job == "measure" else job
        return {"artifact": f"benchwhy-{kind}-{github_files.shard()[0]}-{attempt}", "path": out}
    if job in {"verdict", "advice"} and event.number:
        # A run that was started by hand may be narrow, so its report never stands in for the check's.
        name = github_reports.artifact_name(event.number) if event.pull_request else f"benchwhy-manual-{event.number}"
        return {"artifact": name, "path": out}
    return {"artifact": "benchwhy-history", "path": out / "history"} if job == "history" else {}


def _jdks(to_build: str, to_measure: str) -> str:
    """Return the versions for setup-java, which makes the last one the default."""
    return "\n".join([*to_build.split(), *to_measure.split()]) if to_measure else ""


def _cached_folders() -> list[str]:
    downloads = [f"~/{folder}" for tool in build_tools().values() for folder in tool.download_folders]
    return [*sorted(downloads), "~/go/pkg/mod", str(github_files.traces())]
