"""Plays the jobs of a pipeline as GitLab would: each in a clone of its own, with the artifacts that it needs."""

import os
import re
import shutil
import subprocess
from itertools import count

import yaml

from dev.scratch import Scratch

PROJECT_URL = "https://gitlab.example/team/project"


def _merged(one, other):
    both = (key for key in one.keys() & other.keys() if isinstance(one[key], dict) and isinstance(other[key], dict))
    return one | other | {key: _merged(one[key], other[key]) for key in both}


class GitLab:
    """The runners of a project, whose repository is the origin. `variables` are those of the pipeline."""

    def __init__(self, project, folder, env):
        self.project, self._folder, self._env, self._numbers = project, folder, env, count(1)
        self.variables, self.printed = {}, ""
        # The folders with each job's artifacts, by its name and its index among parallel ones.
        self.artifacts = {}
        self.checkout = None

    def start(self, ref, source, **variables):
        """Begin a new pipeline."""
        self.artifacts, self.printed = {}, ""
        self.variables = {"GITLAB_CI": "true", "CI_PROJECT_URL": PROJECT_URL, "CI_PROJECT_ID": "1"}
        self.variables |= {"CI_PIPELINE_SOURCE": source, "CI_COMMIT_SHA": self.project.git("rev-parse", ref)}
        self.variables |= {"CI_DEFAULT_BRANCH": "main", **variables}

    def job(self, name):
        """Return a job with all that it extends."""
        files = self.project.folder.glob(".gitlab/benchwhy/*")
        own = {key: job for file in files for key, job in yaml.safe_load(file.read_text()).items()}[name]
        whole = {}
        for parent in [own["extends"]] if isinstance(own.get("extends"), str) else own.get("extends", []):
            whole = _merged(whole, self.job(parent))
        return _merged(whole, own)

    def rule_of(self, name):
        """Return the rule by which the pipeline has a job, or None if it lacks the job."""

        def holds(rule):
            python = re.sub(r"\$(\w+)", lambda match: repr(self.variables.get(match[1])), rule["if"])
            return eval(python.replace("&&", "and"))

        return next(filter(holds, self.job(name)["rules"]), None)

    def play(self, name, **variables):
        """Run a job, and return its status."""
        job, home = self.job(name), self._folder / str(next(self._numbers))
        self.project.git("clone", "--quiet", ".", home / "checkout")
        self.checkout = Scratch(home / "checkout")
        self.checkout.git("checkout", "--quiet", self.variables["CI_COMMIT_SHA"])
        # Only an address with benchwhy's own user leads to the origin.
        pushed_to = PROJECT_URL.replace("://", "://benchwhy@") + ".git"
        self.checkout.git("config", f"url.{self.project.folder}.insteadOf", pushed_to)
        needed = {need if isinstance(need, str) else need["job"] for need in job["needs"]}
        for (maker, _), stored in self.artifacts.items():
            if maker in needed and stored.exists():
                shutil.copytree(stored, self.checkout.folder, dirs_exist_ok=True)
        own = {
            key: value.replace("$CI_PROJECT_DIR", str(self.checkout.folder)) for key, value in job["variables"].items()
        }
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", "\n".join([*job["before_script"], *job["script"]])],
            cwd=self.checkout.folder,
            env=os.environ | self._env | own | self.variables | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.printed += done.stdout
        if done.returncode == 0 or job.get("artifacts", {}).get("when") == "always":
            self._keep(job.get("artifacts", {}).get("paths", []), home / "artifacts")
        self.artifacts[name, variables.get("CI_NODE_INDEX")] = home / "artifacts"
        return done.returncode

    def _keep(self, paths, folder):
        (folder / ".benchwhy").mkdir(parents=True)
        for path in paths:
            if (made := self.checkout.folder / path).exists():
                (shutil.copytree if made.is_dir() else shutil.copy)(made, folder / path)
