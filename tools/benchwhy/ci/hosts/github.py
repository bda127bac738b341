"""GitHub Actions, as the step that does a job sees it."""

import json
from pathlib import Path

from benchwhy.ci import announcement, git_credentials, github_api, github_reports
from benchwhy.ci.hosts import github_files
from benchwhy.ci.hosts.github_files import Prepared
from benchwhy.ci.hosts.interface import Choices, Commits, Host, variable
from benchwhy.model.errors import UserError
from benchwhy.store import run_store
from benchwhy.system import cache, console


class GitHub(Host):
    """A job that the action has prepared."""

    def __init__(self) -> None:
        if not (file := github_files.folder("prepared.json")).is_file():
            raise UserError("On GitHub, `benchwhy ci` runs in the action that `benchwhy init` writes.")
        self._prepared = run_store.read(file, Prepared)
        self.inputs = self._prepared.inputs
        self.event = github_files.event()
        self.project = self.inputs.project
        self.traces = github_files.traces()
        self.results = github_files.folder("out")
        self.parts = github_files.parts()
        self.pull_request = self.event.number
        # A single JDK of the action's is the default one, and is not named.
        several = self.inputs.java.split() if len(self.inputs.java.split()) > 1 else []
        java = self.event.input("java").split() or several
        self.choices = Choices(self.event.input("suite"), self.event.input("benchmark"), java)

    def commits(self) -> Commits:
        """Return the commits that the first step has found."""
        if self._prepared.commits is None:
            raise UserError("This job is for a pull request, and the run has none.")
        return self._prepared.commits

    def shard(self) -> tuple[int, int]:
        """Return the job's place in its matrix."""
        return github_files.shard()

    def received(self) -> list[Path]:
        """Return the folders of the artifacts that the action has downloaded."""
        attempts = (github_files.folder("in") / f"attempt-{number}" for number in range(1, github_files.attempt() + 1))
        return list(filter(Path.is_dir, attempts))

    def start_workers(self, count: int) -> None:
        """Set the output from which the workflow makes its matrix."""
        github_files.set_outputs({"shards": json.dumps(list(range(1, count + 1))) if count else ""})

    def report_folder(self) -> Path:
        """Return the folder that is named for the pull request."""
        return self.results / github_reports.folder_name(self.pull_request or 0)

    def summarise(self, folder: Path) -> None:
        """Write the job's summary and annotations."""
        if any(run_store.runs_under(folder)):
            announcement.publish([folder])
        elif (page := folder / "report.md").is_file():
            github_files.append("GITHUB_STEP_SUMMARY", page.read_text(encoding="utf-8"))

    def comment(self) -> None:
        """Comment on each pull request whose head the finished run was for. So a report cannot choose another."""
        if self.event.workflow_run is None:
            raise UserError("The job `comment` is for a workflow that `workflow_run` starts.")
        for pull in github_api.pull_requests_of(self.event.workflow_run.head_sha):
            if (artifact := github_reports.last_of_head(pull)) is None:
                console.say("Pull request {number} has no report to comment with", number=pull.number)
                continue
            runs = f"{variable('GITHUB_SERVER_URL')}/{variable('GITHUB_REPOSITORY')}/actions/runs"
            with cache.scratch() as scratch:
                report = github_reports.download(artifact, pull.number, scratch)
                announcement.publish([report], pull.number, f"{runs}/{artifact.workflow_run.id}")

    def allow_pushing(self) -> dict[str, str]:
        """Have git use the token that the workflow gives the job."""
        variable("GH_TOKEN")
        return git_credentials.variables("x-access-token", "GH_TOKEN")
