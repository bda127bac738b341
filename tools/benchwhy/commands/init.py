"""`init`."""

import json
from collections.abc import Iterator, Sequence

from benchwhy.builds import source
from benchwhy.builds.modules import Module
from benchwhy.config.settings import FILE_NAME, Project
from benchwhy.git import repositories
from benchwhy.github import workflows
from benchwhy.harnesses.jmh.building import discovery
from benchwhy.model.errors import UserError
from benchwhy.system import atomic, cache

_EXAMPLES = """
# The smallest change that matters, in per cent, is 3 unless a suite or --threshold says otherwise.
# `benchwhy compare --suite quick` would run this one.
# [suites.quick]
# benchmarks = [{name}]
# thresholds = {{ {name} = 5 }}
"""


def init(project: Project, module: str | None = None, build_java: str | None = None, origin: str | None = None) -> str:
    """Write the settings and the workflows that a project lacks, and say what was found.

    `origin` is what the workflows install benchwhy from.
    """
    file = project.home / FILE_NAME
    if file.exists() and (module or build_java):
        raise UserError("{file} exists. Edit it, or delete it and run `init` again.", file=file)
    notes = [] if file.exists() else [_write_settings(project, module, build_java)]
    notes += _write_workflows(project, build_java or str(project.settings.build.java or ""), origin)
    if not notes:
        raise UserError(
            "{file} exists, and no workflow is missing. Edit them, or delete one and run `init` again.",
            file=file,
        )
    return "\n".join([*notes, "Next: `benchwhy list`."])


def _write_workflows(project: Project, build_java: str, origin: str | None) -> list[str]:
    repository = repositories.containing(project.home)
    if repository is None:
        return []
    setup = workflows.Setup(
        origin or workflows.own_source(),
        project.home.relative_to(repository.root).as_posix(),
        project.harness == "jmh",
        build_java if build_java.isdigit() else "",
    )
    notes = []
    for place, text in workflows.render(setup).items():
        if not (file := repository.root / place).exists():
            atomic.write(file, text.encode())
            notes.append(f"Wrote {file}.")
            if place.name == "action.yml" and not setup.source:
                notes.append("Set the default of its input `source` to where benchwhy comes from: git+URL@COMMIT.")
    return notes


def _write_settings(project: Project, module: str | None, build_java: str | None) -> str:
    if project.harness == "go":
        return "A Go module needs no settings."
    with cache.scratch() as snapshot:
        modules = discovery.modules(source.working_tree(project.folder, snapshot))
    if not modules:
        raise UserError(
            "No source file in {folder} has a JMH @Benchmark. Check --project. "
            "For another harness, set [harness] in benchwhy.toml.",
            folder=project.folder,
        )
    chosen = discovery.choose(modules, module, bool) if module else None
    chosen = chosen or max(
        modules, key=lambda candidate: sum(len(source_file.names) for source_file in candidate.files)
    )
    example = _quoted(next(name for source_file in chosen.files for name in source_file.names).split(".")[-2])
    lines, file = "".join(f"{line}\n" for line in _build_lines(chosen, modules, build_java)), project.home / FILE_NAME
    atomic.write(file, (lines + _EXAMPLES.format(name=example)).encode())
    if chosen.tool is None:
        return f"Wrote {file}. No pom.xml or build.gradle was found, so fill in its command and class path."
    where = "this folder" if chosen.folder == "." else chosen.folder
    return f"Wrote {file}. {chosen.tool.title()} builds the benchmarks in {where}."


def _build_lines(chosen: Module, modules: Sequence[Module], build_java: str | None) -> Iterator[str]:
    yield "[build]"
    if chosen.tool:
        yield f"module = {_quoted(chosen.folder)}"
        yield from (f"# module = {_quoted(other.folder)}" for other in modules if other != chosen)
    else:
        yield '# command = "make benchmarks"'
        yield '# classpath = ["out/classes", "lib/*.jar"]'
    if build_java:
        yield f"java = {_quoted(build_java)}"


def _quoted(text: str) -> str:
    """Return a TOML string. JSON's quoting is valid there."""
    return json.dumps(text, ensure_ascii=False)
