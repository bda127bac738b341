"""A history on a git branch of its own. The working tree and the index are never written."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random

from benchwhy.git.repositories import Repository
from benchwhy.history import entries
from benchwhy.history.entries import Entry
from benchwhy.model.errors import UserError
from benchwhy.system import cache

_LOST_RACE = ("fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref", "incorrect old value")
_IDENTITY = {
    f"GIT_{role}_{fact}": value
    for role in ("AUTHOR", "COMMITTER")
    for fact, value in (("NAME", "benchwhy"), ("EMAIL", "benchwhy@localhost"))
}


def extend(repository: Repository, name: str, new: Sequence[Entry], *, push: bool) -> tuple[list[Entry], int]:
    """Add entries to the local branch, or to the remote's. Return both branches' entries and the number added.

    A writer that loses a race begins again from the new tip. Two writers' files cannot conflict.
    """
    ref = f"refs/heads/{name}"
    remote = repository.remote(("origin",))
    _check_name(repository, name)
    if push and remote is None:
        raise UserError("--push needs a remote, and {root} has none.", root=repository.root)
    if not push and new and repository.ask("symbolic-ref", "HEAD") == ref:
        raise UserError("The branch {name} is checked out here. Name its folder with --store.", name=name)
    return _attempt(repository, ref, remote, new, push=push)


def read(repository: Repository, name: str) -> list[Entry]:
    """Return the entries of the local branch and of the remote's. If that is out of reach, its last fetch serves."""
    _check_name(repository, name)
    remote = repository.remote(("origin",))
    tips = [repository.local(f"refs/heads/{name}"), repository.local(f"refs/remotes/{remote}/{name}")]
    with suppress(UserError):
        tips[1] = remote and repository.fetch(remote, f"refs/heads/{name}")
    with cache.scratch() as scratch:
        for tip in filter(None, tips):
            _check_out(repository, name, tip, scratch / "files", {"GIT_INDEX_FILE": str(scratch / "index")})
        return entries.read_all(scratch / "files")


def _check_name(repository: Repository, name: str) -> None:
    if repository.ask("check-ref-format", f"refs/heads/{name}") is None:
        raise UserError("A history cannot be on '{name}', which git does not take as a branch's name.", name=name)


def _lost_race(error: BaseException) -> bool:
    return isinstance(error, UserError) and any(sign in str(error) for sign in _LOST_RACE)


@retry(retry=retry_if_exception(_lost_race), stop=stop_after_attempt(20), wait=wait_random(0, 2), reraise=True)
def _attempt(
    repository: Repository, ref: str, remote: str | None, new: Sequence[Entry], *, push: bool
) -> tuple[list[Entry], int]:
    local_tip = repository.local(ref)
    remote_tip = None
    # A local branch can be added to offline.
    with nullcontext() if push or not (local_tip or new) else suppress(UserError):
        remote_tip = repository.fetch(remote, ref) if remote else None
    with cache.scratch() as scratch:
        files = scratch / "files"
        env = {"GIT_INDEX_FILE": str(scratch / "index"), **_IDENTITY}
        for tip in filter(None, (remote_tip, local_tip)):
            _check_out(repository, ref.removeprefix("refs/heads/"), tip, files, env)
        added = sum(entries.add(entry, files) for entry in new)
        parent = remote_tip if push else local_tip or remote_tip
        commit = _commit(repository, files, parent, env) if new or push else None
        if commit and remote and push:
            repository.git("push", "--quiet", "--no-verify", remote, f"{commit}:{ref}")
        elif commit:
            repository.git("update-ref", ref, commit, local_tip or "")
        return entries.read_all(files), added


def _check_out(repository: Repository, name: str, tip: str, files: Path, env: dict[str, str]) -> None:
    if set(repository.paths("ls-tree", "--full-tree", "--name-only", tip)) - {entries.FOLDER}:
        raise UserError(
            "The branch {name} holds other files than a history's. Choose a new name for --branch.", name=name
        )
    repository.git("read-tree", tip, env=env)
    repository.git("-c", "core.autocrlf=false", "checkout-index", "--all", "--force", f"--prefix={files}/", env=env)


def _commit(repository: Repository, files: Path, parent: str | None, env: dict[str, str]) -> str | None:
    """Return a commit of the files, unless the parent has them all."""
    if not files.exists():
        return None
    git_dir = repository.git("rev-parse", "--absolute-git-dir")
    Repository(files).git(f"--git-dir={git_dir}", "--work-tree=.", "add", "--all", "--force", env=env)
    tree = repository.git("write-tree", env=env)
    if parent and tree == repository.git("rev-parse", f"{parent}^{{tree}}"):
        return None
    parents = ["-p", parent] if parent else []
    return repository.git("commit-tree", "--no-gpg-sign", *parents, "-m", "Add benchmark runs", tree, env=env)
