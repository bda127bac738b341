"""A version of the project's files: a commit, or a snapshot of the working tree."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache as remembered
from pathlib import Path

from benchwhy import cache, store
from benchwhy.build import git
from benchwhy.build.git import Repository
from benchwhy.errors import UserError

WORKING_TREE = "working tree"
_SUBMODULE_MODE = "160000"
# What a build leaves beside each of its build files, in case no .gitignore covers it.
_BUILD_OUTPUT = {
    "target": ("pom.xml",),
    "build": ("build.gradle", "build.gradle.kts"),
    ".gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}


@dataclass(frozen=True)
class Source:
    """`content` is equal for equal files. `project` is the project's folder among them."""

    name: str
    commit: str | None
    content: str
    project: Path
    repository: Repository | None
    snapshot: Path | None = None

    def export(self, target: Path) -> None:
        """Write the files into a new folder."""
        if self.snapshot:
            shutil.copytree(self.snapshot, target, symlinks=True)
        elif self.repository and self.commit:
            _check_out(self.repository, self.commit, target)
        if self.repository and self.commit:
            _lend_history(self.repository, self.commit, target)


def repository_of(project: Path) -> Repository:
    """Return the project's repository, for a task that needs one."""
    if found := git.containing(project):
        return found
    raise UserError(f"{project} is not in a git repository, so it has no refs. Check --project.")


def at_commit(project: Path, name: str, commit: str) -> Source:
    """Return the source of a commit."""
    repository = repository_of(project)
    inner = project.relative_to(repository.root)
    if repository.ask("cat-file", "-e", f"{commit}:{inner if inner.parts else ''}") is None:
        raise UserError(f"The folder {inner} does not exist in {name}. Commit it, or choose another ref.")
    return Source(name, commit, repository.git("rev-parse", f"{commit}^{{tree}}"), inner, repository)


def working_tree(project: Path, scratch: Path) -> Source:
    """Return the files as they are now. They are copied at once, so the user can go on editing."""
    repository = git.containing(project)
    if repository and repository.root != project and repository.ask("check-ignore", project):
        repository = None
    root = repository.root if repository else project
    commit = repository.local("HEAD") if repository else None
    if repository and commit and not _edited(repository):
        return at_commit(project, WORKING_TREE, commit)
    content = hashlib.sha256()
    for file in sorted(_files_of(repository) if repository else _unversioned_files(root)):
        name = file.relative_to(root)
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        copy = Path(shutil.copy(file, scratch / name, follow_symlinks=False))
        data = os.fsencode(copy.readlink()) if copy.is_symlink() else copy.read_bytes()
        content.update(ascii((str(name), copy.lstat().st_mode, len(data))).encode() + data)
    return Source(WORKING_TREE, commit, content.hexdigest(), project.relative_to(root), repository, scratch)


def _edited(repository: Repository) -> bool:
    return bool(repository.git("status", "--porcelain", "--untracked-files=no") or _new_files(repository))


def _new_files(repository: Repository) -> list[str]:
    is_output = remembered(_is_output)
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
    for folder, inner, files in os.walk(root):
        links = [name for name in inner if Path(folder, name).is_symlink()]
        inner[:] = [name for name in inner if name != ".git" and not _is_output(Path(folder, name))]
        yield from (path for name in files + links if (path := Path(folder, name)).is_symlink() or path.is_file())


def _is_output(folder: Path) -> bool:
    built = any((folder.parent / file).exists() for file in _BUILD_OUTPUT.get(folder.name, ()))
    return built or store.is_run(folder) or folder == cache.folder("builds").parent


def _check_out(repository: Repository, commit: str, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    with cache.scratch() as scratch:
        index = {"GIT_INDEX_FILE": str(scratch / "index")}
        repository.git("read-tree", commit, env=index)
        repository.git("checkout-index", "--all", f"--prefix={target}/", env=index)
    for entry in repository.paths("ls-tree", "-r", commit):
        if entry.startswith(_SUBMODULE_MODE):
            details, name = entry.split("\t", 1)
            _check_out_submodule(Repository(repository.root / name), details.split()[2], target / name)


def _check_out_submodule(submodule: Repository, commit: str, target: Path) -> None:
    """One that the user has not initialised stays empty, as it is in their own checkout."""
    if (submodule.root / ".git").exists():
        if not submodule.local(commit):
            submodule.git("fetch", "--quiet", "--no-write-fetch-head", "origin", commit)
        _check_out(submodule, commit, target)


def _lend_history(repository: Repository, commit: str, target: Path) -> None:
    """Make the copy a repository that borrows the user's objects, for builds that ask git for a version."""
    copy = Repository(target)
    copy.git("init", "--quiet", "--template=", f"--object-format={repository.git('rev-parse', '--show-object-format')}")
    common = repository.root / repository.git("rev-parse", "--git-common-dir")
    (target / ".git/objects/info/alternates").write_bytes(os.fsencode(common.resolve() / "objects") + b"\n")
    (target / ".git/packed-refs").write_bytes(
        os.fsencode(f"{tags}\n" if (tags := repository.ask("show-ref", "--tags")) else "")
    )
    if (common / "shallow").exists():
        shutil.copy(common / "shallow", target / ".git")
    copy.git("update-ref", "HEAD", commit)
    copy.git("read-tree", "HEAD")
