"""Plays a workflow as GitHub would: job by job, with its conditions, matrices, outputs and artifacts."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import count, product
from pathlib import Path

import yaml

_TOKEN = re.compile(r"'[^']*'|&&|\|\||!=|!|[a-zA-Z][\w.*-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "true": "True"}


def _lookup(value, path):
    for place, name in enumerate(path):
        if name == "*":
            return [_lookup(each, path[place + 1 :]) for each in value or []]
        value = (value or {}).get(name, "")
    return value


def evaluate(expression, contexts, *, has_failed=False):
    """Return the value of an expression, by way of the same one in Python."""

    def translated(match):
        word = match[0]
        is_name = word[0].isalpha() and not word.endswith("(") and word not in _OPERATORS
        return f"lookup({word!r})" if is_name else _OPERATORS.get(word, word)

    functions = {
        "lookup": lambda path: _lookup(contexts, path.split(".")),
        "always": lambda: True,
        "cancelled": lambda: False,
        "contains": lambda values, value: value in values,
        "endsWith": str.endswith,
        "format": str.format,
        "fromJSON": json.loads,
    }
    is_skipped = has_failed and not re.search(r"always\(|cancelled\(", expression)
    return not is_skipped and eval(
        _TOKEN.sub(translated, expression.removeprefix("${{").removesuffix("}}")).strip(), functions
    )


def _text(value, contexts):
    def shown(match):
        result = evaluate(match[0], contexts)
        return str(result).lower() if isinstance(result, bool) else str(result)

    return re.sub(r"\$\{\{.*?\}\}", shown, str(value))


@dataclass
class Played:
    """A finished run. `jobs` has the result of each job that ran, once for each entry of its matrix."""

    number: int
    artifacts: Path
    jobs: dict = field(default_factory=dict)
    printed: str = ""
    summary: str = ""


class GitHub:
    """The runners of the bare repository in `origin`. `env` stands for what the action installs."""

    def __init__(self, origin, folder, api, env):
        self.origin, self.api, self.env, self._folder, self._numbers = origin, api, env, folder, count(1)
        # The names of the steps that end as if their runner were lost.
        self.lost_steps = set()

    def play(self, name, ref, event_name, event=None, *, inputs=None, variables=None):
        """Run the workflow that a ref has."""
        path = f"{ref}:.github/workflows/benchwhy-{name}.yml"
        workflow = yaml.safe_load(subprocess.check_output(["git", "show", path], cwd=self.origin))
        run = Played(number := next(self._numbers), self._folder / f"{number}/artifacts")
        github = {"event_name": event_name, "event": event, "run_id": number, "run_attempt": 1, "token": "workflow"}
        declared = workflow[True][event_name]["inputs"] if inputs else {}
        inputs = {key: each.get("default", "") for key, each in declared.items()} | (inputs or {})
        contexts = {"github": github | {"ref": ref}, "inputs": inputs, "vars": variables, "needs": {}}
        for key, job in workflow["jobs"].items():
            needs = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
            has_failed = any(set(run.jobs.get(each, ["skipped"])) != {"success"} for each in needs)
            if evaluate(job.get("if", "true"), contexts, has_failed=has_failed):
                axes = job.get("strategy", {}).get("matrix", {})
                entries = list(
                    product(*(evaluate(each, contexts) if isinstance(each, str) else each for each in axes.values()))
                )
                for entry in entries:
                    own = contexts | {
                        "matrix": dict(zip(axes, entry, strict=True)),
                        "strategy": {"job-total": len(entries)},
                    }
                    result = self._job(job, workflow.get("env", {}) | job.get("env", {}), own, run)
                    run.jobs.setdefault(key, []).append(result)
                contexts["needs"][key] = {
                    "outputs": {name: _text(each, own) for name, each in job.get("outputs", {}).items()}
                }
        return run

    def _job(self, job, variables, contexts, run):
        home = self._folder / f"{run.number}/job-{sum(map(len, run.jobs.values()))}"
        (home / "temp").mkdir(parents=True)
        (home / "checkout").mkdir()
        contexts |= {"runner": {"temp": home / "temp"}, "steps": {}}
        contexts["env"] = {name: _text(value, contexts) for name, value in variables.items()}
        has_failed = False
        for step in job["steps"]:
            if not evaluate(step.get("if", "true"), contexts, has_failed=has_failed):
                continue
            if _text(step.get("name"), contexts) + str(contexts["matrix"].get("shard", "")) in self.lost_steps:
                return "failure"
            if "uses" in step:
                given = {name: _text(value, contexts) for name, value in step.get("with", {}).items()}
                self._action(step["uses"].partition("@")[0], given, home / "checkout", contexts, run)
            else:
                has_failed |= not self._script(step, home, contexts, run) and not step.get("continue-on-error")
        run.summary += (home / "summary").read_text() if (home / "summary").exists() else ""
        return "failure" if has_failed else "success"

    def _script(self, step, home, contexts, run):
        (home / "output").write_text("")
        env = (
            os.environ
            | self.env
            | contexts["env"]
            | {name: _text(value, contexts) for name, value in step.get("env", {}).items()}
        )
        env |= {
            "RUNNER_TEMP": str(home / "temp"),
            "GITHUB_OUTPUT": str(home / "output"),
            "GITHUB_STEP_SUMMARY": str(home / "summary"),
        }
        env |= {
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_REPOSITORY": "team/project",
            "GITHUB_RUN_ID": str(run.number),
        }
        env |= {"GITHUB_EVENT_NAME": contexts["github"]["event_name"]}
        # The user's own home has no part in this.
        argv = ["bash", "-eo", "pipefail", "-c", step["run"].replace("~/", f"{home}/")]
        done = subprocess.run(
            argv,
            cwd=home / "checkout",
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        run.printed += done.stdout
        contexts["steps"][step.get("id")] = {
            "outputs": dict(line.split("=", 1) for line in (home / "output").read_text().splitlines())
        }
        return done.returncode == 0

    def _action(self, name, given, checkout, contexts, run):
        if name == "actions/checkout":
            wanted = ["+refs/heads/*:refs/remotes/origin/*"] if given.get("fetch-depth") == "0" else ["--depth=1"]
            for command in (
                ["init"],
                ["remote", "add", "origin", self.origin.as_uri()],
                ["fetch", "origin", *wanted, f"{contexts['github']['ref']}:refs/played"],
                ["checkout", "refs/played"],
            ):
                subprocess.run(["git", *command], cwd=checkout, capture_output=True, check=True)
        elif name == "actions/upload-artifact":
            self._upload(given, contexts, run)
        elif name == "actions/download-artifact":
            stored = self._folder / f"{given.get('run-id', run.number)}/artifacts"
            found = [each for each in stored.glob("*") if fnmatch(each.name, given.get("name") or given["pattern"])]
            assert found or "name" not in given, f"There is no artifact {given['name']}"
            for each in found:
                is_flat = len(found) == 1 or given.get("merge-multiple")
                shutil.copytree(each, Path(given["path"], "" if is_flat else each.name), dirs_exist_ok=True)
        elif name.startswith("./"):
            assert (checkout / name / "action.yml").is_file()
        else:
            assert name.startswith("actions/cache/")

    def _upload(self, given, contexts, run):
        folder, *excluded = given["path"].splitlines()
        if Path(folder).exists():
            shutil.copytree(
                folder,
                run.artifacts / given["name"],
                ignore=lambda parent, names: [name for name in names if f"!{parent}/{name}" in excluded],
            )
            head = _lookup(contexts, ["github", "event", "pull_request", "head"]) or {}
            origin = {
                "id": run.number,
                "head_sha": head.get("sha"),
                "head_branch": head.get("ref"),
                "head_repository_id": head.get("repo", {}).get("id"),
            }
            self.api.add_artifact(given["name"], run.artifacts / given["name"], origin)
