"""`init`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.builds import source
from benchwhy.builds.modules import Module
from benchwhy.ci import project_setup, workflows
from benchwhy.ci.workflows import GITLAB_FILE, Setup
from benchwhy.config.settings import FILE_NAME, Project
from benchwhy.git import repositories
from benchwhy.jmh.build import discovery
from benchwhy.model.errors import UserError
from benchwhy.system import atomic, cache
from benchwhy.text.translation import suggest

_EXAMPLES = """
# The smallest change that matters, in per cent, is 3 unless a suite or --threshold says otherwise.
# `benchwhy compare --suite quick` would run this one.
# [suites.quick]
# benchmarks = [{name}]
# thresholds = {{ {name} = 5 }}
"""
_GITLAB_INCLUDE = f"include:\n  - local: {GITLAB_FILE}\n"


def init(project: Project, module: str | None, build_java: str | None, origin: str | None, system: str) -> str:
    """Write the settings and the workflows that a project lacks, and say what was found.

    `origin` is what the workflows install benchwhy from, and `system` runs them.
    """
    file = project.home / FILE_NAME
    if system not in workflows.SYSTEMS:
        raise UserError("--ci cannot be '{name}'. {hint}", name=system, hint=suggest(system, workflows.SYSTEMS))
    if file.exists() and (module or build_java):
        raise UserError("{file} exists. Edit it, or delete it and run `init` again.", file=file)
    modules = _modules(project, module or project.settings.build.module)
    notes = [] if file.exists() else [_write_settings(project, modules, build_java, is_named=module is not None)]
    if repository := repositories.containing(project.home):
        setup = project_setup.of(project, repository.root, modules, origin or workflows.own_source(), build_java)
        notes += _write_workflows(setup, repository.root, system)
    if not notes:
        raise UserError(
            "{file} exists, and no workflow is missing. Edit them, or delete one and run `init` again.",
            file=file,
        )
    return "\n".join([*notes, "Next: `benchwhy list`."])


def _modules(project: Project, named: str | None) -> list[Module]:
    if project.harness != "jmh":
        return []
    with cache.scratch() as snapshot:
        return discovery.choose(discovery.modules(source.working_tree(project.folder, snapshot)), named, bool)


def _write_workflows(setup: Setup, root: Path, system: str) -> list[str]:
    files = workflows.render(setup, system)
    missing = [place for place in files if not (root / place).exists()]
    if system == "gitlab" and not (root / ".gitlab-ci.yml").exists():
        files[Path(".gitlab-ci.yml")] = _GITLAB_INCLUDE
        missing.append(Path(".gitlab-ci.yml"))
    for place in missing:
        atomic.write(root / place, files[place].encode())
    notes = [f"Wrote {root / place}." for place in missing]
    if missing and setup.is_jmh:
        notes.append(f"They measure on JDK {setup.java}, with a budget of {setup.budget_minutes} minutes for each job.")
    unset = (place for place in missing if place.stem in {"action", "common"} and not setup.source)
    notes += (f"In {place}, set the source to where benchwhy comes from: git+URL@COMMIT." for place in unset)
    if GITLAB_FILE in missing and Path(".gitlab-ci.yml") not in missing:
        notes.append(
            f"Add this to .gitlab-ci.yml:\n{_GITLAB_INCLUDE}Its `stages` must have `test`. Your own jobs must run in "
            "merge request pipelines too, as with `workflow:rules`, or they will no longer gate a merge."
        )
    return notes


def _write_settings(project: Project, modules: Sequence[Module], build_java: str | None, *, is_named: bool) -> str:
    if project.harness == "go":
        return "A Go module needs no settings."
    if not modules:
        raise UserError(
            "No source file in {folder} has a JMH @Benchmark. Check --project. "
            "For another harness, set [harness] in benchwhy.toml.",
            folder=project.folder,
        )
    example = _quoted(next((name.split(".")[-2] for module in modules for name in module.names), "MyBenchmark"))
    lines = "".join(f"{line}\n" for line in _build_lines(modules, build_java, is_named=is_named))
    atomic.write(file := project.home / FILE_NAME, (lines + _EXAMPLES.format(name=example)).encode())
    if not any(module.tool for module in modules):
        return f"Wrote {file}. No pom.xml, build.gradle or build.sbt was found, so fill in its command and class path."
    places = ("this folder" if module.folder == "." else module.folder for module in modules)
    return f"Wrote {file}. The benchmarks are in {', '.join(places)}."


def _build_lines(modules: Sequence[Module], build_java: str | None, *, is_named: bool) -> Iterator[str]:
    yield "[build]"
    if any(module.tool for module in modules):
        yield from [] if is_named else ["# Every module with benchmarks is measured, unless one is named."]
        yield from (f"{'' if is_named else '# '}module = {_quoted(module.folder)}" for module in modules)
    else:
        yield '# command = "make benchmarks"'
        yield '# classpath = ["out/classes", "lib/*.jar"]'
    if build_java:
        yield f"java = {_quoted(build_java)}"


def _quoted(text: str) -> str:
    """Return a TOML string. JSON's quoting is valid there."""
    return json.dumps(text, ensure_ascii=False)
