"""From refs to builds that are ready to be measured."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchwhy import cache
from benchwhy.build import builder, source
from benchwhy.build.source import Source
from benchwhy.commands.request import Ref, Request
from benchwhy.errors import UserError
from benchwhy.measure.jmh import driver
from benchwhy.measure.jmh.driver import Harness
from benchwhy.progress import Progress
from benchwhy.results import Side

MERGE_BASE = Ref("")


@dataclass(frozen=True)
class Lineup:
    """The sides that are measured against each other on one JDK, base first."""

    harnesses: list[Harness]
    sides: list[Side]


def prepare(request: Request, refs: Sequence[Ref], progress: Progress) -> list[Lineup]:
    """Build each ref for each JDK. The head is the last, and the base may be MERGE_BASE."""
    lineups = []
    with cache.scratch() as snapshot:
        head = _source(request, refs[-1]) or source.working_tree(request.project.folder, snapshot)
        sources = [*(_source(request, ref) or _merge_base(request, head) for ref in refs[:-1]), head]
        for jdk in request.jdks:
            harnesses = []
            for each in sources:
                progress.say(f"Building {each.name} with JDK {jdk.version}")
                harnesses.append(
                    driver.prepare(each.name, builder.build(each, request.project.settings.build, jdk), jdk)
                )
            sides = [
                Side(each.name, jdk.version, harness.catalog.version, each.commit, edited=each.snapshot is not None)
                for each, harness in zip(sources, harnesses, strict=True)
            ]
            lineups.append(Lineup(harnesses, sides))
    return lineups


def _source(request: Request, ref: Ref) -> Source | None:
    folder = request.project.folder
    if ref.pull_request:
        commit = source.repository_of(folder).pull_request(ref.pull_request)
        return source.at_commit(folder, f"pull request {ref.pull_request}", commit)
    return source.at_commit(folder, ref.name, source.repository_of(folder).commit(ref.name)) if ref.name else None


def _merge_base(request: Request, head: Source) -> Source:
    repository = source.repository_of(request.project.folder)
    if head.commit is None:
        raise UserError(f"Nothing of {request.project.folder} is committed, so there is no base to compare with.")
    return source.at_commit(request.project.folder, "merge base", repository.merge_base(head.commit))
