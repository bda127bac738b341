"""Resolving refs to the sources that the sides are built from."""

from collections.abc import Sequence
from pathlib import Path

from benchwhy.builds import attempts, source
from benchwhy.builds.source import Source
from benchwhy.config.refs import Ref
from benchwhy.model.errors import UserError
from benchwhy.model.run import Side

_LAST = "last"


def resolve(project: Path, refs: Sequence[Ref], scratch: Path) -> list[Source | None]:
    """Return each ref's source, or None for a jar. The working tree is copied into `scratch`."""
    *bases, head_ref = refs
    head = _named(project, head_ref) or (None if head_ref.jar else source.working_tree(project, scratch / "snapshot"))
    sources = [*(_base(project, base, head_ref, head) for base in bases), head]
    if bases and head and not (head_ref.name or head_ref.pull_request):
        attempts.remember(project, head)
    return sources


def side(name: str, files: Source) -> Side:
    """Return what a run records of a source."""
    if files.repository is None or files.commit is None:
        return Side(name, edited=True, content=files.content)
    committed, subject = files.repository.headline(files.commit)
    edited = files.snapshot is not None
    return Side(name, commit=files.commit, edited=edited, content=files.content, committed=committed, subject=subject)


def _named(project: Path, ref: Ref) -> Source | None:
    if ref.pull_request:
        commit = source.repository_of(project).pull_request(ref.pull_request)
        return source.at_commit(project, f"pull request {ref.pull_request}", commit)
    return source.at_commit(project, ref.name, source.repository_of(project).commit(ref.name)) if ref.name else None


def _base(project: Path, ref: Ref, head_ref: Ref, head: Source | None) -> Source | None:
    """Return the base's source. If none is named, it is the head's for variants, and otherwise the merge base."""
    branch = ref.name[:-3] if ref.name and ref.name.endswith("...") else None
    if head and ref.name == _LAST and not (head.repository and head.repository.has_ref(_LAST)):
        return attempts.last(project, head)
    if not branch and (ref.jar or ref.name):
        return _named(project, ref)
    if not branch and (ref.same_as_head or ref.variant or head_ref.variant):
        return head
    if head is None or head.commit is None:
        raise UserError("Nothing of {project} is committed, so there is no base to compare with.", project=project)
    repository = source.repository_of(project)
    if not branch and head_ref.pull_request:
        branch = repository.pull_request_target(head_ref.pull_request, head.commit)
    return source.at_commit(project, "merge base", repository.merge_base(head.commit, branch))
