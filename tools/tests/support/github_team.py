"""A project on GitHub, with its maintainer's clone and its pull requests."""

from benchwhy.store import run_store
from dev.scratch import report_in

GREEN, RED = ["success"], ["failure"]
SLOWER = {"bench.py": {"COST = 10": "COST = 12"}}
REMARK = {"bench.py": {"COST = 10": "COST = 10  # Unchanged."}}


class Team:
    """A maintainer's clone of a project, and GitHub around it."""

    def __init__(self, clone, github, benchwhy):
        self.clone, self.github, self._benchwhy = clone, github, benchwhy
        clone.git("init", "--quiet", "--bare", "--initial-branch=main", github.origin)
        self.push("main")

    def push(self, *refs):
        self.clone.git("push", "--quiet", "--force", self.github.origin, *refs)

    def adopt(self, *flags):
        """Commit what `init` writes, on the current branch."""
        done = self._benchwhy(self.clone, "init", "--install-from", "git+https://example.org/b@1", *flags)
        assert done.status == 0, done.err
        self.clone.commit("Adopt benchwhy")

    def set_flags(self, flags):
        """Commit the check's flags for `compare`, on the current branch."""
        self.clone.edit({"benchwhy-pull-request.yml": {'BENCHWHY_FLAGS: ""': f'BENCHWHY_FLAGS: "{flags}"'}})
        self.clone.commit("Set the flags")

    def open(self, number, head, target="main"):
        """Open a pull request whose branch the origin lacks, as it does a fork's."""
        self.clone.git("switch", "--quiet", "--detach", target)
        self.clone.git("merge", "--quiet", "--no-ff", "--no-edit", head)
        self.push(target, f"{head}:refs/pull/{number}/head", f"HEAD:refs/pull/{number}/merge")
        self.clone.git("switch", "--quiet", "main")
        commits = {key: {"sha": self.clone.git("rev-parse", ref)} for key, ref in (("head", head), ("base", target))}
        commits["head"] |= {"ref": head, "repo": {"id": 2}}
        self.github.api.pulls.setdefault(number, {"number": number, "labels": []}).update(commits)

    def check(self, number, action="opened", labels=(), **event):
        self.github.api.set_labels(number, labels)
        event |= {"action": action, "pull_request": dict(self.github.api.pulls[number])}
        return self.github.play("pull-request", f"refs/pull/{number}/merge", "pull_request", event)

    def comment(self, number, checked):
        head, link = self.github.api.pulls[number]["head"]["sha"], f"https://github.example/runs/{checked.number}"
        event = {"workflow_run": {"id": checked.number, "event": "pull_request", "head_sha": head, "html_url": link}}
        played = self.github.play("comment", "main", "workflow_run", event)
        assert played.jobs == {"comment": GREEN}, played.printed
        return [each["body"] for each in self.github.api.comments.get(number, [])]


def report_of(played, number):
    return report_in(_folder_of(played, number))


def run_of(played, number):
    return run_store.load(_folder_of(played, number))


def _folder_of(played, number):
    folders = list(played.artifacts.glob(f"*/pull-{number}"))
    assert len(folders) == 1, played.printed
    return folders[0]
