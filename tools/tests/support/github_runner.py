"""Plays a workflow as GitHub would: job by job, with its conditions, matrices, actions and artifacts."""

import io
import json
import os
import re
import shutil
import subprocess
import zipfile
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import count, product
from pathlib import Path

import yaml

_TOKEN = re.compile(r"'[^']*'|&&|\|\||!=|!|[a-zA-Z][\w.*-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "true": "True"}
_OUTPUT = re.compile(r"^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", re.MULTILINE | re.DOTALL)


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
        "toJSON": json.dumps,
    }
    is_skipped = has_failed and not re.search(r"always\(|cancelled\(", expression)
    return not is_skipped and eval(
        _TOKEN.sub(translated, expression.removeprefix("${{").removesuffix("}}")).strip(), functions
    )


def text_of(value, contexts):
    """Return a value of a workflow with its expressions filled in."""

    def shown(match):
        result = evaluate(match[0], contexts)
        return str(result).lower() if isinstance(result, bool) else str(result)

    return re.sub(r"\$\{\{.*?\}\}", shown, str(value))


def _texts(values, contexts):
    return {name: text_of(value, contexts) for name, value in values.items()}


@dataclass
class Played:
    """A finished run. `jobs` has the result of each job that ran, once for each entry of its matrix.

    `artifacts` has the newest artifact of each name, and `actions` the name and the inputs of each action that ran.
    """

    number: int
    artifacts: Path
    workflow: dict
    contexts: dict
    jobs: dict = field(default_factory=dict)
    printed: str = ""
    summary: str = ""
    actions: list = field(default_factory=list)

    def inputs_of(self, action):
        return [given for name, given in self.actions if name == action]


class GitHub:
    """The runners of the bare repository in `origin`. `env` has their variables."""

    def __init__(self, origin, folder, api, env):
        self.origin, self.api, self.env, self.folder = origin, api, env, folder
        self._runs, self._jobs = count(1), count(1)
        # The shards whose runner is lost as soon as it starts.
        self.lost_shards = set()

    def play(self, name, ref, event_name, event=None, *, inputs=None, variables=None):
        """Run the workflow that a ref has."""
        path = f"{ref}:.github/workflows/benchwhy-{name}.yml"
        workflow = yaml.safe_load(subprocess.check_output(["git", "show", path], cwd=self.origin))
        declared = workflow[True][event_name]["inputs"] if inputs else {}
        inputs = {key: each.get("default", "") for key, each in declared.items()} | (inputs or {})
        # An event has its inputs as text, and lacks those that are empty.
        typed = {key: str(value).lower() if value is True else value for key, value in inputs.items() if value}
        number = next(self._runs)
        github = {"event_name": event_name, "event": event or {"inputs": typed or None}, "ref": ref}
        github |= {"run_id": number, "run_attempt": 0, "token": "workflow"}
        contexts = {"github": github, "inputs": inputs, "vars": variables, "needs": {}}
        return self.again(Played(number, self.folder / f"{number}/artifacts", workflow, contexts), *workflow["jobs"])

    def again(self, run, *keys):
        """Run some jobs in a new attempt of a run, which keeps the artifacts of the earlier ones."""
        contexts = run.contexts
        contexts["github"]["run_attempt"] += 1
        for key in keys:
            job = run.workflow["jobs"][key]
            run.jobs.pop(key, None)
            needs = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
            has_failed = any(set(run.jobs.get(each, ["skipped"])) != {"success"} for each in needs)
            if not evaluate(job.get("if", "true"), contexts, has_failed=has_failed):
                continue
            axes = job.get("strategy", {}).get("matrix", {})
            values = (evaluate(each, contexts) if isinstance(each, str) else each for each in axes.values())
            entries = [dict(zip(axes, entry, strict=True)) for entry in product(*values)]
            for entry in entries:
                home = self.folder / f"{run.number}/job-{next(self._jobs)}"
                own = contexts | {"matrix": entry, "strategy": {"job-total": len(entries)}, "steps": {}}
                has_passed = entry.get("shard") not in self.lost_shards and _Job(self, run, home).play(job, own)
                run.jobs.setdefault(key, []).append("success" if has_passed else "failure")
            contexts["needs"][key] = {"outputs": _texts(job.get("outputs", {}), own)}
        return run


class _Job:
    """One job on a runner of its own."""

    def __init__(self, github, run, home):
        self._github, self._run, self._home, self._checkout = github, run, home, home / "checkout"
        self._checkout.mkdir(parents=True)
        (home / "temp").mkdir()
        (home / "event").write_text(json.dumps(run.contexts["github"]["event"]))
        for name in ("path", "summary"):
            (home / name).touch()

    def play(self, job, contexts):
        contexts["runner"] = {"temp": self._home / "temp", "os": "Linux", "arch": "X64"}
        contexts["env"] = _texts(self._run.workflow.get("env", {}) | job.get("env", {}), contexts)
        has_passed = self._steps(job["steps"], contexts)
        self._run.summary += (self._home / "summary").read_text()
        return has_passed

    def _steps(self, steps, contexts):
        has_failed = False
        for step in steps:
            if evaluate(step.get("if", "true"), contexts, has_failed=has_failed):
                own = contexts | {"env": contexts["env"] | _texts(step.get("env", {}), contexts)}
                has_passed, outputs = self._action(step, own) if "uses" in step else self._script(step["run"], own)
                contexts["steps"][step.get("id")] = {"outputs": outputs}
                has_failed |= not (has_passed or step.get("continue-on-error"))
        return not has_failed

    def _script(self, script, contexts):
        home, github = self._home, contexts["github"]
        (home / "output").write_text("")
        env = os.environ | self._github.env | contexts["env"]
        env |= {
            "PATH": ":".join([*(home / "path").read_text().splitlines(), env["PATH"]]),
            "RUNNER_TEMP": str(home / "temp"),
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": github["event_name"],
            "GITHUB_EVENT_PATH": str(home / "event"),
            "GITHUB_OUTPUT": str(home / "output"),
            "GITHUB_PATH": str(home / "path"),
            "GITHUB_STEP_SUMMARY": str(home / "summary"),
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_REPOSITORY": "team/project",
            "GITHUB_RUN_ID": str(github["run_id"]),
            "GITHUB_RUN_ATTEMPT": str(github["run_attempt"]),
        }
        # The user's own home has no part in this.
        argv = ["bash", "-eo", "pipefail", "-c", script.replace("~/", f"{home}/")]
        done = subprocess.run(
            argv, cwd=self._checkout, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        self._run.printed += done.stdout
        outputs = {name: line or lines for name, line, _, lines in _OUTPUT.findall((home / "output").read_text())}
        return done.returncode == 0, outputs

    def _action(self, step, contexts):
        name, given = step["uses"].partition("@")[0], _texts(step.get("with", {}), contexts)
        self._run.actions.append((name, given))
        if name.startswith("./"):
            return self._composite(yaml.safe_load((self._checkout / name / "action.yml").read_text()), given, contexts)
        if name == "actions/checkout":
            self._check_out(given, contexts["github"]["ref"])
        elif name == "actions/upload-artifact":
            self._upload(given, contexts)
        elif name == "actions/download-artifact":
            self._download(given)
        else:
            assert name.startswith(("actions/cache/", "actions/setup-java"))
        return True, {}

    def _composite(self, action, given, contexts):
        assert given.keys() <= action["inputs"].keys()
        inputs = {name: each["default"] for name, each in action["inputs"].items()} | given
        own = contexts | {"inputs": inputs, "steps": {}}
        has_passed = self._steps(action["runs"]["steps"], own)
        return has_passed, {name: text_of(each["value"], own) for name, each in action.get("outputs", {}).items()}

    def _check_out(self, given, ref):
        wanted = ["+refs/heads/*:refs/remotes/origin/*"] if given.get("fetch-depth") == "0" else ["--depth=1"]
        for command in (
            ["init"],
            ["remote", "add", "origin", self._github.origin.as_uri()],
            ["fetch", "origin", *wanted, f"{ref}:refs/played"],
            ["checkout", "refs/played"],
        ):
            subprocess.run(["git", *command], cwd=self._checkout, capture_output=True, check=True)

    def _upload(self, given, contexts):
        folder, *excluded = given["path"].splitlines()
        if not Path(folder).exists():
            return
        stored = self._run.artifacts / given["name"]
        shutil.rmtree(stored, ignore_errors=True)
        shutil.copytree(
            folder, stored, ignore=lambda at, names: [name for name in names if f"!{at}/{name}" in excluded]
        )
        head = _lookup(contexts, ["github", "event", "pull_request", "head"]) or {}
        origin = {"id": self._run.number, "head_sha": head.get("sha"), "head_branch": head.get("ref")}
        self._github.api.add_artifact(
            given["name"], stored, origin | {"head_repository_id": _lookup(head, ["repo", "id"]) or None}
        )

    def _download(self, given):
        """Take the highest id of each name, as the real action does. In the tests' API, that is the oldest."""
        api, number = self._github.api, int(given.get("run-id", self._run.number))
        of_run = sorted(
            (each for each in api.artifacts if each["workflow_run"]["id"] == number), key=lambda each: each["id"]
        )
        found = {
            each["name"]: each["id"] for each in of_run if fnmatch(each["name"], given.get("name") or given["pattern"])
        }
        assert found or "name" not in given, f"There is no artifact {given['name']}"
        for name, artifact in found.items():
            is_flat = len(found) == 1 or given.get("merge-multiple")
            with zipfile.ZipFile(io.BytesIO(api.archives[artifact])) as archive:
                archive.extractall(Path(given["path"], "" if is_flat else name))
