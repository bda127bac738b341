"""`init`."""

import json
from collections.abc import Iterator, Sequence

from benchwhy import cache
from benchwhy.build import source, survey
from benchwhy.build.survey import NOT_JMH, Module
from benchwhy.errors import UserError
from benchwhy.settings import FILE_NAME, Project

_EXAMPLES = """
# The smallest change that matters, in per cent, is 3 unless a suite or --threshold says otherwise.
# `benchwhy compare --suite quick` would run this one.
# [suites.quick]
# benchmarks = [{name}]
# thresholds = {{ {name} = 5 }}
"""


def init(project: Project, module: str | None = None, build_java: str | None = None) -> str:
    """Write the settings that a project needs, and say what was found."""
    file = project.home / FILE_NAME
    if file.exists():
        raise UserError(f"{file} exists. Edit it, or delete it and run `init` again.")
    if project.harness == "go":
        return "A Go module needs no settings. Next: `benchwhy list`."
    with cache.scratch() as snapshot:
        found = survey.modules(source.working_tree(project.folder, snapshot))
    if not found:
        raise UserError(f"No source file in {project.folder} has a JMH @Benchmark. {NOT_JMH}")
    chosen = survey.choose(found, module, bool) if module else None
    chosen = chosen or max(found, key=lambda each: sum(len(one.names) for one in each.files))
    example = _quoted(next(name for one in chosen.files for name in one.names).split(".")[-2])
    with file.open("x", encoding="utf-8") as settings:
        settings.writelines(f"{line}\n" for line in _build_lines(chosen, found, build_java))
        settings.write(_EXAMPLES.format(name=example))
    if chosen.tool is None:
        return f"Wrote {file}. No pom.xml or build.gradle was found, so fill in its command and class path."
    where = "this folder" if chosen.folder == "." else chosen.folder
    return f"Wrote {file}. {chosen.tool.title()} builds the benchmarks in {where}. Next: `benchwhy list`."


def _build_lines(chosen: Module, found: Sequence[Module], build_java: str | None) -> Iterator[str]:
    yield "[build]"
    if chosen.tool:
        yield f"module = {_quoted(chosen.folder)}"
        yield from (f"# module = {_quoted(other.folder)}" for other in found if other != chosen)
    else:
        yield '# command = "make benchmarks"'
        yield '# classpath = ["out/classes", "lib/*.jar"]'
    if build_java:
        yield f"java = {_quoted(build_java)}"


def _quoted(text: str) -> str:
    """A string of JSON is one of TOML too."""
    return json.dumps(text, ensure_ascii=False)
