"""Every check of this repository is run by CI or by the nightly workflow."""

import ast
import re
import tomllib
from itertools import product

import yaml

from dev.scratch import ROOT

# `ci` only chooses whether other sessions run, `pictures` makes files of the manual, and `simulate` tries policies.
_NOT_CHECKS = {"ci", "pictures", "simulate"}


def sessions():
    """Return the source of each nox session, by name."""
    functions = (
        node for node in ast.parse((ROOT / "noxfile.py").read_text()).body if isinstance(node, ast.FunctionDef)
    )
    return {node.name: source for node in functions if (source := ast.unparse(node)).startswith("@nox.session")}


def sessions_of(commands):
    """Return the sessions that some lines of `make` run."""
    by_target = dict(re.findall(r"^(\w+):.*\n\t@\$\(NOX\) -s (\w+)", (ROOT / "Makefile").read_text(), re.MULTILINE))
    words = (word for line in commands if line.startswith("make ") for word in line.split()[1:])
    return [by_target[word] for word in words if "=" not in word]


def run_by_ci():
    return sessions_of((ROOT / ".ci/run").read_text().splitlines())


def nightly_jobs():
    workflow = yaml.safe_load((ROOT / ".github/workflows/nightly.yml").read_text())
    # YAML reads the key `on` as true.
    assert "schedule" in workflow[True]
    return workflow["jobs"]["nightly"]["strategy"]["matrix"]["include"]


def run_nightly():
    """Return the sessions that it runs whole."""
    return sessions_of(f"make {job['target']}" for job in nightly_jobs() if "args" not in job)


def test_every_session_is_run_by_ci_or_nightly():
    assert {*run_by_ci(), *run_nightly()} == sessions().keys() - _NOT_CHECKS


def test_a_test_with_any_marks_is_run_by_ci_once_or_else_nightly():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pytest"]["ini_options"]["markers"]
    names = [marker.partition(":")[0] for marker in declared]

    def runs(running, marks):
        calls = re.findall(r"_pytest\(session, (.*)\)", "\n".join(sessions()[name] for name in running))
        return sum(eval(expression, {}, marks) for call in calls for expression in ast.literal_eval(f"[{call}]"))

    for values in product([False, True], repeat=len(names)):
        marks = dict(zip(names, values, strict=True))
        marks["live"] = any(values)  # As conftest.py marks them.
        if marks["nightly"]:
            assert runs(run_nightly(), marks) == 1, marks
        else:
            assert runs(run_by_ci(), marks) == 1, marks


def test_the_checks_on_github_are_those_of_ci():
    steps = yaml.safe_load((ROOT / ".github/workflows/checks.yml").read_text())["jobs"]["checks"]["steps"]
    direct = sessions_of(step.get("run", "") for step in steps)
    gated = re.findall(r"notify\('(\w+)'", sessions()["ci"])
    assert {*direct, *gated} == {*run_by_ci(), "ci"}


def test_the_quick_tests_run_on_the_newest_python():
    assert {"target": "quick", "python": "3.x"} in nightly_jobs()
