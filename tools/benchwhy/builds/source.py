"""A version of the project's files: a commit, or a snapshot of the working tree."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from benchwhy.builds import drafts
from benchwhy.builds.tools.interface import build_tools
from benchwhy.changes import folders
from benchwhy.git import repositories
from benchwhy.git.repositories import Repository
from benchwhy.model.errors import UserError
from benchwhy.store import run_store
from benchwhy.system import cache

# The folder of the project into which benchmarks from another repository are exported.
OUTSIDE_BENCHMARKS = "benchwhy-benchmarks"
_WORKING_TREE = "working tree"
_SUBMODULE_MODE, _LINK_MODE, _EXECUTABLE_MODE = "160000", "120000", "100755"
_FILES_PER_COMMAND = 1000


class _TreeEntry(NamedTuple):
    mode: str
    object_id: str
    name: str


@dataclass(frozen=True)
class Source:
    """The files of one side. `content` is their fingerprint, and `project` the project's folder among them.

    `benchmarks` are those of another repository, which are exported with them.
    """

    name: str
    commit: str | None
    content: str
    project: Path
    repository: Repository | None
    snapshot: Path | None = None
    benchmarks: "Source | None" = None

    def with_benchmarks(self, benchmarks: "Source") -> "Source":
        """Return these files together with the benchmarks of another repository."""
        content = cache.fingerprint(self.content, benchmarks.content, str(benchmarks.project))
        return replace(self, content=content, benchmarks=benchmarks)

    def history(self) -> str:
        """Return what a build that asks git may learn beyond the files: the commit, its nearest tag, and any edit."""
        if not (self.repository and self.commit):
            return ""
        described = self.repository.ask("describe", "--tags", self.commit)
        return f"{self.commit} {described} {'edited' if self.snapshot else 'clean'}"

    def export(self, target: Path) -> None:
        """Write the files into a new folder."""
        if self.snapshot:
            shutil.copytree(self.snapshot, target, symlinks=True)
        elif self.repository and self.commit:
            _check_out(self.repository, self.commit, target)
        if self.repository and self.commit:
            _link_history(self.repository, self.commit, target)
        if self.benchmarks:
            self.benchmarks.export(folder := target / self.project / OUTSIDE_BENCHMARKS)
            shutil.rmtree(folder / ".git", ignore_errors=True)


def repository_of(project: Path) -> Repository:
    """Return the project's repository, for a task that needs one."""
    if repository := repositories.containing(project):
        return repository
    raise UserError("{project} is not in a git repository, so it has no refs. Check --project.", project=project)


def at_commit(project: Path, name: str, commit: str) -> Source:
    """Return the source of a commit."""
    repository = repository_of(project)
    folder = project.relative_to(repository.root)
    if repository.ask("cat-file", "-e", f"{commit}:{folder if folder.parts else ''}") is None:
        raise UserError(
            "The folder {folder} does not exist in {name}. Commit it, or choose another ref.", folder=folder, name=name
        )
    content = _tree_content(repository, repository.git("rev-parse", f"{commit}^{{tree}}"))
    return Source(name, commit, content, folder, repository)


def working_tree(project: Path, scratch: Path) -> Source:
    """Return the source of the working tree. An edited tree is copied at once, so the user can go on editing."""
    repository = repositories.containing(project)
    if repository and repository.root != project and repository.ask("check-ignore", project):
        repository = None
    root = repository.root if repository else project
    commit = repository.local("HEAD") if repository else None
    if repository and commit and not _is_edited(repository, commit):
        return at_commit(project, _WORKING_TREE, commit)
    scratch.mkdir(exist_ok=True)
    for file in _files_of(repository) if repository else _unversioned_files(root):
        (copy := scratch / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy, follow_symlinks=False)
    if repository and commit:
        _write_files(repository, commit, _outside_sparse_checkout(repository), scratch)
    content = (repository and _content_once_committed(repository, commit, scratch)) or _folder_content(scratch)
    return Source(_WORKING_TREE, commit, content, project.relative_to(root), repository, scratch)


def _tree_content(repository: Repository, tree: str) -> str:
    submodules = list(_submodule_folders(repository, tree))
    return cache.fingerprint(tree, submodules) if submodules else tree


def _folder_content(folder: Path) -> str:
    content = hashlib.sha256()
    for copy in sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file()):
        data = _bytes_of(copy)
        content.update(ascii((str(copy.relative_to(folder)), copy.lstat().st_mode, len(data))).encode() + data)
    return content.hexdigest()


def _content_once_committed(repository: Repository, commit: str | None, snapshot: Path) -> str | None:
    """Return the content of a commit of the working tree, if a checkout of it would give the snapshot's very files.

    It would not if git converts their line ends or ignores their modes, or if a submodule has edits of its own.
    """
    with cache.scratch() as scratch, suppress(UserError):
        committed = (entry.name for entry in (_entries(repository, commit) if commit else ()))
        names = {*committed, *repository.paths("ls-files"), *_new_files(repository)}
        draft = drafts.start(repository, scratch)
        tree = draft.write_tree(commit, names - _outside_sparse_checkout(repository))
        _check_out(draft, tree, scratch / "tree")
        if folders.checksums(scratch / "tree") == folders.checksums(snapshot):
            # A checkout has an empty folder for a submodule that is not initialised.
            for entry in _entries(draft, tree):
                if entry.mode == _SUBMODULE_MODE:
                    (snapshot / entry.name).mkdir(parents=True, exist_ok=True)
            return _tree_content(draft, tree)
    return None


def _is_edited(repository: Repository, commit: str) -> bool:
    """Tell whether the files on disk differ from a checkout of a commit.

    The files themselves are read, since settings and flags in the index make `git status` overlook edits.
    """
    entries, sparse = _entries(repository, commit), _outside_sparse_checkout(repository)
    added = set(repository.paths("ls-files")) - {entry.name for entry in entries}
    if _new_files(repository) or any(os.path.lexists(repository.root / name) for name in added):
        return True
    algorithm = repository.git("rev-parse", "--show-object-format")
    has_modes = repository.ask("config", "--bool", "core.fileMode") != "false"
    mismatched = []
    for mode, object_id, name in (entry for entry in entries if entry.name not in sparse):
        path = repository.root / name
        if mode == _SUBMODULE_MODE:
            submodule = Repository(path)
            if (path / ".git").exists() and (not submodule.local(object_id) or _is_edited(submodule, object_id)):
                return True
        elif not (path.is_symlink() or path.is_file()) or (has_modes and _mode_of(path) != mode):
            return True
        elif hashlib.new(algorithm, b"blob %d\0%b" % (len(data := _bytes_of(path)), data)).hexdigest() != object_id:
            mismatched.append(name)
    # A checkout may convert line ends, or put large files in place of their pointers.
    with cache.scratch() as scratch:
        _write_files(repository, commit, mismatched, scratch)
        return any(_bytes_of(scratch / name) != _bytes_of(repository.root / name) for name in mismatched)


def _outside_sparse_checkout(repository: Repository) -> set[str]:
    """Return the files that a sparse checkout leaves off the disk. They count as unedited, so both sides have them."""
    if repository.ask("config", "--bool", "core.sparseCheckout") != "true":
        return set()
    skipped = (line[2:] for line in repository.paths("ls-files", "-t") if line.startswith("S "))
    return {name for name in skipped if not os.path.lexists(repository.root / name)}


def _entries(repository: Repository, commit: str) -> list[_TreeEntry]:
    lines = (line.split("\t", 1) for line in repository.paths("ls-tree", "-r", commit))
    return [_TreeEntry(details.split()[0], details.split()[2], name) for details, name in lines]


def _mode_of(path: Path) -> str:
    return _LINK_MODE if path.is_symlink() else _EXECUTABLE_MODE if path.stat().st_mode & 0o100 else "100644"


def _bytes_of(path: Path) -> bytes:
    return os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()


def _new_files(repository: Repository) -> list[str]:
    is_output = lru_cache(maxsize=None)(_is_output)
    return [
        name
        for name in repository.paths("ls-files", "--others", "--exclude-standard")
        if not any(is_output(repository.root / folder) for folder in Path(name).parents[:-1])
    ]


def _files_of(repository: Repository) -> Iterator[Path]:
    for name in {*repository.paths("ls-files"), *_new_files(repository)}:
        path = repository.root / name
        if path.is_symlink() or path.is_file():
            yield path
        elif (path / ".git").exists():
            yield from _files_of(Repository(path))


def _unversioned_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        subfolders[:] = [name for name in subfolders if name != ".git" and not _is_output(Path(folder, name))]
        yield from (path for name in files + links if (path := Path(folder, name)).is_symlink() or path.is_file())


def _is_output(folder: Path) -> bool:
    """Tell whether a folder holds the output of a build tool or of benchwhy, in case no .gitignore covers it."""
    build_files = (name for tool in build_tools().values() for name in tool.output_folders.get(folder.name, ()))
    built = any((folder.parent / name).exists() for name in build_files)
    return built or run_store.is_run(folder) or folder == cache.folder("builds").parent


def _check_out(repository: Repository, commit: str, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    _checkout_index(repository, commit, [["--all"]], target)
    for name, submodule, submodule_commit in _submodules(repository, commit):
        _check_out(submodule, submodule_commit, target / name)


def _write_files(repository: Repository, commit: str, names: Collection[str], target: Path) -> None:
    """Write some of a commit's files as a checkout would."""
    if ordered := sorted(names):
        starts = range(0, len(ordered), _FILES_PER_COMMAND)
        batches = [["--", *ordered[start : start + _FILES_PER_COMMAND]] for start in starts]
        _checkout_index(repository, commit, batches, target)


def _checkout_index(repository: Repository, commit: str, batches: list[list[str]], target: Path) -> None:
    """Run `git checkout-index` with each batch of arguments, on a temporary index in place of the user's."""
    with cache.scratch() as scratch:
        # In an empty work tree, git takes the commit's own .gitattributes.
        (scratch / "empty").mkdir()
        env = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_WORK_TREE": str(scratch / "empty")}
        repository.git("read-tree", commit, env=env)
        for arguments in batches:
            repository.git("checkout-index", f"--prefix={target}/", *arguments, env=env)


def _submodules(repository: Repository, commit: str) -> Iterator[tuple[str, Repository, str]]:
    """Yield the folder, repository and commit of each submodule. One that is not initialised stays empty."""
    for mode, submodule_commit, name in _entries(repository, commit):
        if mode == _SUBMODULE_MODE and (repository.root / name / ".git").exists():
            submodule = Repository(repository.root / name)
            if not submodule.local(submodule_commit):
                submodule.git("fetch", "--quiet", "--no-write-fetch-head", "origin", submodule_commit)
            yield name, submodule, submodule_commit


def _submodule_folders(repository: Repository, commit: str) -> Iterator[str]:
    """Yield the folders of the submodules that an export fills."""
    for name, submodule, submodule_commit in _submodules(repository, commit):
        yield name
        yield from (f"{name}/{nested}" for nested in _submodule_folders(submodule, submodule_commit))


def _link_history(repository: Repository, commit: str, target: Path) -> None:
    """Make the copy a repository that borrows the user's objects, for builds that ask git about refs."""
    copy = Repository(target)
    copy.git("init", "--quiet", "--template=", f"--object-format={repository.git('rev-parse', '--show-object-format')}")
    common = repository.root / repository.git("rev-parse", "--git-common-dir")
    (target / ".git/objects/info/alternates").write_bytes(os.fsencode(common.resolve() / "objects") + b"\n")
    kinds = ("refs/heads", "refs/remotes", "refs/tags")
    refs = repository.ask("for-each-ref", "--format=%(objectname) %(refname)", *kinds)
    (target / ".git/packed-refs").write_bytes(os.fsencode(f"{refs}\n" if refs else ""))
    if (common / "shallow").exists():
        shutil.copy(common / "shallow", target / ".git")
    copy.git("update-ref", "HEAD", commit)
    copy.git("read-tree", "HEAD")
