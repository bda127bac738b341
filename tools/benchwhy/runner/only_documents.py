"""Comparisons that need no build, because the sides differ in documents that nothing names."""

import os
import re
from collections.abc import Set
from pathlib import Path, PurePosixPath

from benchwhy.builds import resolution
from benchwhy.builds.source import Source
from benchwhy.changes import data_files, documents, folders
from benchwhy.git import repositories
from benchwhy.git.repositories import Repository
from benchwhy.model.run import Side
from benchwhy.runner.sessions import Session
from benchwhy.system import cache

_BUILD_FILE = re.compile(r"pom\.xml$|\.(gradle|kts|sbt)$")


def sides(session: Session) -> list[Side] | None:
    """Return the sides of a comparison of JMH benchmarks, if they differ in such documents and in nothing else."""
    project = session.request.project
    build = project.settings.build
    is_plain = project.harness == "jmh" and not (build.command or build.benchmarks_from or project.settings.always)
    if not is_plain or sum(not (ref.variant or ref.jar) for ref in session.refs) != 2:
        return None
    repository = repositories.containing(project.folder)
    # An edited working tree is not copied merely to find that it has more than documents.
    is_working_tree = not (session.refs[-1].name or session.refs[-1].pull_request)
    if not (repository and repository.local("HEAD")) or (is_working_tree and _differ_in_more(repository, "HEAD")):
        return None
    with cache.scratch() as scratch:
        base, head = resolution.resolve(project.folder, session.refs, scratch)
        if not (base and head and _may_be_only_documents(base, head)):
            return None
        trees = (scratch / "base", scratch / "head")
        base.export(trees[0])
        head.export(trees[1])
        found = folders.between(*trees, {".git"})
        changed = {path for path in found if not any((tree / path).is_dir() for tree in trees)}
        is_unread = all(map(documents.is_document, changed)) and not _are_named(changed, trees[0], session)
    return [resolution.side(side.name, side) for side in (base, head)] if changed and is_unread else None


def _may_be_only_documents(base: Source, head: Source) -> bool:
    """Tell quickly whether git knows of no other difference."""
    if not (base.repository and base.commit and head.commit) or base.content == head.content:
        return False
    commits = [base.commit] if head.snapshot else [base.commit, head.commit]
    return not _differ_in_more(base.repository, *commits)


def _differ_in_more(repository: Repository, *commits: str) -> bool:
    """Tell whether two commits, or one and the working tree, differ in a file that is no document."""
    return not all(map(documents.is_document, repository.paths("diff", "--name-only", "--no-renames", *commits, "--")))


def _are_named(changed: Set[str], tree: Path, session: Session) -> bool:
    """Tell whether code, a resource, an argument or a build file names some documents, their ending or their folder."""
    benchmarks = session.request.benchmarks
    suite = benchmarks.selection.suite
    params = (*benchmarks.selection.params.values(), *(suite.params.values() if suite else ()))
    if data_files.among_traced(
        changed, tree, [*benchmarks.arguments, *(value for values in params for value in values)]
    ):
        return True
    files = [PurePosixPath(path) for path in changed]
    words = {word for file in files for word in (file.name, f"*{file.suffix}", *file.parts[-2:-1], file.parts[0])}
    named = re.compile(b"|".join(rb"(?<![\w.-])%b(?![\w.-])" % re.escape(os.fsencode(word)) for word in words))
    scripts = (Path(entry) for path, entry in folders.files(tree) if _BUILD_FILE.search(path) and entry.is_file())
    # A link to a web page names no file.
    return any(named.search(re.sub(rb"https?://\S+", b"", script.read_bytes())) for script in scripts)
