"""`init`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchwhy.builds import source
from benchwhy.builds.modules import Module
from benchwhy.ci import project_setup, workflows
from benchwhy.ci.workflows import GITLAB_FILE, Setup, Wanted
from benchwhy.config.settings import FILE_NAME, Project
from benchwhy.git import repositories
from benchwhy.jmh.build import discovery
from benchwhy.model.errors import UserError
from benchwhy.system import atomic, cache, secrets
from benchwhy.text.translation import suggest, translate

_EXAMPLES = """
# The smallest change that matters, in per cent, is 3 unless a suite or --threshold says otherwise.
# `benchwhy compare --suite quick` would run this one.
# [suites.quick]
# benchmarks = [{name}]
# thresholds = {{ {name} = 5 }}
"""
# What a file has if it calls `benchwhy ci` or is made for that, and if its check never blocks.
_SIGNS_OF_JOBS = ("benchwhy ci", "BENCHWHY_PROJECT")
_SIGNS_OF_ADVICE = ("job: advice", "allow_failure: true # It only advises")
_GITLAB_MAIN = Path(".gitlab-ci.yml")
_GITLAB_INCLUDE = f"include:\n  - local: {GITLAB_FILE}\n"


def init(project: Project, module: str | None, build_java: str | None, origin: str | None, wanted: Wanted) -> str:
    """Write the settings and the workflows that a project lacks, and say what was found.

    `origin` is what the workflows install benchwhy from.
    """
    file = project.home / FILE_NAME
    _check(wanted)
    if file.exists() and (module or build_java):
        raise UserError("{file} exists. Edit it, or delete it and run `init` again.", file=file)
    modules = _modules(project, module or project.settings.build.module)
    notes = [] if file.exists() else [_write_settings(project, modules, build_java, is_named=module is not None)]
    if repository := repositories.containing(project.home):
        setup = project_setup.of(project, repository.root, modules, build_java, wanted.system)
        setup = replace(setup, source=origin or workflows.own_source())
        notes += _write_workflows(setup, repository.root, wanted, is_jmh=project.harness == "jmh")
    if not notes:
        raise UserError(
            "{file} exists, and no workflow is missing. Edit them, or delete one and run `init` again.",
            file=file,
        )
    return "\n".join([*notes, "Next: `benchwhy list`."])


def _check(wanted: Wanted) -> None:
    system = wanted.system
    if system not in workflows.SYSTEMS:
        raise UserError("--ci cannot be '{name}'. {hint}", name=system, hint=suggest(system, workflows.SYSTEMS))
    if system == "gitlab" and wanted.has_diagnostics:
        raise UserError("Only GitHub has a workflow for --diagnostics. Elsewhere, run `benchwhy profile`.")


def _modules(project: Project, named: str | None) -> list[Module]:
    if project.harness != "jmh":
        return []
    with cache.scratch() as snapshot:
        return discovery.choose(discovery.modules(source.working_tree(project.folder, snapshot)), named, bool)


def _write_workflows(setup: Setup, root: Path, wanted: Wanted, *, is_jmh: bool) -> list[str]:
    files = workflows.render(setup, wanted)
    missing = [place for place in files if not (root / place).exists()]
    shared = workflows.settings_file(setup, wanted.system)
    _check_fit({root / place: text for place, text in files.items() if place not in missing}, wanted, missing)
    if wanted.system == "gitlab" and not (root / _GITLAB_MAIN).exists():
        files[_GITLAB_MAIN] = _GITLAB_INCLUDE
        missing.append(_GITLAB_MAIN)
    for place in missing:
        atomic.write(root / place, files[place].encode())
    notes = [f"Wrote {root / place}." for place in missing]
    if shared in missing:
        if is_jmh:
            notes.append(f"They measure on JDK {setup.java}, for up to {setup.budget_minutes} minutes in each job.")
        notes.append(_note_on_source(setup.source, shared))
    if missing and wanted.is_advisory and wanted.system == "github":
        notes.append(translate("The check only advises, so do not make it a required one."))
    if GITLAB_FILE in missing and _GITLAB_MAIN not in missing:
        notes.append(
            f"Add this to .gitlab-ci.yml:\n{_GITLAB_INCLUDE}Its `stages` must have `test`. Your own jobs must run in "
            "merge request pipelines too, as with `workflow:rules`, or they will no longer gate a merge."
        )
    return notes


def _check_fit(present: Mapping[Path, str], wanted: Wanted, missing: Sequence[Path]) -> None:
    """Refuse to add to files that would not do what was asked. `present` has the text that each would have had."""
    for file, text in present.items():
        own = file.read_text(encoding="utf-8", errors="replace")
        # Given a job, an action that knows none would pass without doing it.
        if missing and any(sign in text and sign not in own for sign in _SIGNS_OF_JOBS):
            raise UserError(
                "{file} does not use `benchwhy ci`, which the new files need. Delete benchwhy's CI files, "
                "and run `init` again.",
                file=file,
            )
        if wanted.is_advisory and any(sign in text and sign not in own for sign in _SIGNS_OF_ADVICE):
            raise UserError("{file} has a check that blocks. Delete it, and run `init --advisory` again.", file=file)


def _note_on_source(source: str, file: Path) -> str:
    if not source:
        return translate("In {file}, set the source to where benchwhy comes from: git+URL@COMMIT.", file=file)
    return translate(
        "CI installs benchwhy from {source}, and must be able to read that without logging in. "
        "If it cannot, change the source in {file}.",
        source=secrets.redact(source),
        file=file,
    )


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
        yield f"{'' if is_named else '# '}module = {_quoted(modules[0].folder)}"
    else:
        yield '# command = "make benchmarks"'
        yield '# classpath = ["out/classes", "lib/*.jar"]'
    if build_java:
        yield f"java = {_quoted(build_java)}"


def _quoted(text: str) -> str:
    """Return a TOML string. JSON's quoting is valid there."""
    return json.dumps(text, ensure_ascii=False)
