"""GitLab CI, as a job sees it."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from benchwhy.ci import announcement, git_credentials
from benchwhy.ci.gitlab_api import REPORT_FOLDER, TOKEN
from benchwhy.ci.hosts.interface import Choices, Commits, Host, checkout, variable
from benchwhy.model.errors import UserError
from benchwhy.system import atomic, console

_GIT_USER = "benchwhy"


class GitLab(Host):
    """A job of the pipeline. Its artifacts lie in the checkout, and a job that is run again replaces its own."""

    # A self-managed instance takes artifacts of up to 100 MB, unless its administrator allows more.
    most_plan_bytes = 90e6

    def __init__(self) -> None:
        self.project = os.environ.get("BENCHWHY_PROJECT") or "."
        self.results = self.parts = Path(".benchwhy").resolve()
        self.traces = self.results / "cache/traces"
        number = os.environ.get("CI_MERGE_REQUEST_IID")
        self.pull_request = int(number) if number else None
        self.choices = Choices(os.environ.get("BENCHWHY_SUITE", ""), os.environ.get("BENCHWHY_BENCHMARK", ""))

    def commits(self) -> Commits:
        """Return a merge request's commits, or else the pipeline's own with its base."""
        repository = checkout()
        head = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA")
        if self.pull_request:
            base = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")
            return Commits(base, head, _target() or base)
        if base := os.environ.get("BENCHWHY_BASE", ""):
            return Commits(base, head)
        default_branch = repository.fetch("origin", f"refs/heads/{variable('CI_DEFAULT_BRANCH')}")
        return Commits(repository.merge_base(head, default_branch), head)

    def shard(self) -> tuple[int, int]:
        """Return the job's place among its parallel ones."""
        return int(os.environ.get("CI_NODE_INDEX") or 1), int(os.environ.get("CI_NODE_TOTAL") or 1)

    def received(self) -> list[Path]:
        """Return the folder into which the runner has put the artifacts."""
        return [self.parts]

    def start_workers(self, count: int) -> None:
        """Write the file that the child pipeline includes."""
        setting = f"parallel: {count}" if count else "rules: [{when: never}]"
        atomic.write(self.parts / "workers.yml", f"benchwhy-measure: {{{setting}}}\n".encode())

    def report_folder(self) -> Path:
        """Return the folder that the verdict's job keeps."""
        return Path(REPORT_FOLDER).resolve()

    def summarise(self, folder: Path) -> None:
        """Do nothing, since a job has no page but its log."""

    def comment(self) -> None:
        """Comment on the merge request, unless the pipeline is a fork's."""
        if _is_in_fork():
            console.say("A pipeline in a fork has no token, so it makes no comment")
            return
        _check_token()
        announcement.publish([self.report_folder()], self.pull_request)

    def allow_pushing(self) -> dict[str, str]:
        """Have git use benchwhy's token. The runner puts the job's own into any address that has no user."""
        _check_token()
        address = urlsplit(variable("CI_PROJECT_URL"))
        origin = f"{address.scheme}://{_GIT_USER}@{address.netloc}{address.path}.git"
        checkout().git("remote", "set-url", "origin", origin)
        return git_credentials.variables(_GIT_USER, TOKEN)


def _target() -> str | None:
    """Return the tip of the merge request's target branch. A fork cannot fetch it."""
    if merged_into := os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"):
        return merged_into
    if _is_in_fork():
        return None
    return checkout().fetch("origin", f"refs/heads/{variable('CI_MERGE_REQUEST_TARGET_BRANCH_NAME')}")


def _is_in_fork() -> bool:
    return variable("CI_MERGE_REQUEST_PROJECT_ID") != variable("CI_PROJECT_ID")


def _check_token() -> None:
    if not os.environ.get(TOKEN):
        raise UserError(
            "This job has no {name}. Add that variable with the environment scope `benchwhy`, and clear its box "
            "'Protect variable', since a merge request's pipeline gets no protected ones.",
            name=TOKEN,
        )
