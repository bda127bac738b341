"""Queries of a git repository. None of them writes to its working tree, index or branches."""

import os
import posixpath
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchwhy.model.errors import UserError
from benchwhy.system import processes

# Optional locks let `git status` rewrite the index. Nobody could answer a password prompt.
_GIT_ENV = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head")
_DEEPENINGS = ("--deepen=50", "--deepen=1000", "--unshallow")
_LONGEST_SUBJECT = 200
_GH_SECONDS = 30
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_LINK_MODE = "120000"
_MOST_LINKS = 8


@dataclass(frozen=True)
class Repository:
    """A checkout, known by its top folder."""

    root: Path

    def git(self, *args: str | Path, env: Mapping[str, str] | None = None) -> str:
        """Run git and return its output."""
        result = _git(self.root, *args, env=env)
        if result.status != 0:
            raise UserError("`git {verb}` failed in {root}: {error}", verb=args[0], root=self.root, error=result.err)
        return result.out.removesuffix("\n")

    def ask(self, *args: str | Path) -> str | None:
        """Run git and return its output, or None if it fails."""
        result = _git(self.root, *args)
        return result.out.removesuffix("\n") if result.status == 0 else None

    def paths(self, command: str, *args: str) -> list[str]:
        """Run a git command that lists files, with no quoting of their names."""
        return self.git(command, "-z", *args).split("\0")[:-1]

    def local(self, ref: str) -> str | None:
        """Return the commit that a ref names, if this clone has it."""
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def has_ref(self, name: str) -> bool:
        """Tell whether a branch or a tag has this name, here or as a remote's branch that was fetched."""
        return bool(self.local(name) or self.local(f"refs/remotes/{self.remote()}/{name}"))

    def commit(self, ref: str) -> str:
        """Return the commit that a ref names, fetching what a CI checkout leaves out."""
        remote, name = self.remote(), re.split(r"[~^]|@\{", ref)[0]
        branches = (f"refs/heads/{name}", f"refs/remotes/{name}", f"refs/remotes/{remote}/{name}")
        if tagged := self.local(f"refs/tags/{name}"):
            branch = next(filter(self.local, branches), None)
            if branch and self.local(branch) != tagged:
                raise _ambiguous(name, branch)
        commit = self.local(ref) or (remote and self.local(f"refs/remotes/{remote}/{ref}"))
        if not commit and remote and self._is_shallow():
            commit = self.fetch(remote, ref.removeprefix(f"{remote}/"))
            for deepening in _DEEPENINGS:
                if commit or not self._deepen(remote, deepening, "HEAD"):
                    break
                commit = self.local(ref)
            # The tip of another branch is not in this one's history, however deep.
            if not commit and _OBJECT_ID.fullmatch(ref):
                with suppress(UserError):
                    commit = self._fetch_object(remote, ref)
        if commit:
            return commit
        raise UserError(
            "'{ref}' is not a commit, branch or tag of {root}. Check it, or `git fetch` first.", ref=ref, root=self.root
        )

    def content(self, commit: str, file: Path) -> bytes | None:
        """Return the lines of a commit's file, or None if it has no such file. Links within the commit are followed."""
        name = file.as_posix()
        for _ in range(_MOST_LINKS):
            entries = self.paths("ls-tree", commit, "--", f":(literal){name}")
            if not entries:
                return None
            mode, kind, object_id = entries[0].partition("\t")[0].split()
            if kind != "blob":
                return None
            text = self.git("cat-file", "blob", object_id)
            if mode != _LINK_MODE:
                return os.fsencode(f"{text}\n")
            name = posixpath.normpath(posixpath.join(posixpath.dirname(name), text))
            if name.partition("/")[0] in {"", ".."}:
                return None
        return None

    def headline(self, commit: str) -> tuple[int, str]:
        """Return when a commit was made, in seconds since 1970, and its subject."""
        line = self.git("log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%ct %s", commit)
        seconds, _, subject = line.partition(" ")
        return int(seconds), os.fsencode(subject).decode(errors="replace")[:_LONGEST_SUBJECT]

    def pull_request(self, number: int) -> str:
        """Fetch the head of a pull request and return its commit."""
        if (remote := self.remote()) is None:
            raise UserError(
                "--pr needs a remote to fetch from, and {root} has none. Use a ref instead.", root=self.root
            )
        if commit := self.fetch(remote, f"refs/pull/{number}/head"):
            return commit
        raise UserError(
            "The remote '{remote}' has no pull request {number}. Check the number.", remote=remote, number=number
        )

    def pull_request_target(self, number: int, head: str) -> str:
        """Return a commit of the branch that a pull request is to be merged into.

        GitHub keeps a trial merge of a pull request that is open and has no conflict. For any other, gh is asked.
        """
        remote = self.remote() or ""
        merge = self.fetch(remote, f"refs/pull/{number}/merge")
        headers = self.git("cat-file", "commit", merge).partition("\n\n")[0] if merge else ""
        commits = re.findall(r"^parent (\w+)", headers, re.MULTILINE)
        if commits[1:] != [head] and (gh := shutil.which("gh")):
            argv = [gh, "api", f"repos/{{owner}}/{{repo}}/pulls/{number}", "--jq", ".base.sha, .head.sha"]
            env = {"GH_REPO": self.git("remote", "get-url", remote)}
            commits = processes.capture(argv, cwd=self.root, env=env, seconds=_GH_SECONDS).out.split()
        if commits[1:] != [head]:
            raise UserError(
                "Cannot tell which branch pull request {number} is for. Name it with --base, as in `--base main...`.",
                number=number,
            )
        return self._fetch_object(remote, commits[0])

    def merge_base(self, head: str, ref: str | None = None) -> str:
        """Return the commit at which `head` left a ref, or else the default branch."""
        remote, branch = self.remote(), self.commit(ref) if ref else self._default_branch()
        commit = self.ask("merge-base", branch, head)
        for deepening in _DEEPENINGS:
            if commit or not remote or not self._deepen(remote, deepening, branch, head):
                break
            commit = self.ask("merge-base", branch, head)
        if commit:
            return commit
        if ref:
            raise UserError("The head shares no history with {ref}. Name the base with --base.", ref=ref)
        raise UserError("The head shares no history with the default branch. Name the base with --base.")

    def first_parents(self, good: str, bad: str) -> list[str]:
        """Return the commits from `good` to `bad`, in which a merge stands for its whole branch."""
        if good == bad or self.merge_base(bad, good) != good:
            raise UserError("--good must be an ancestor of --bad, and not the same commit. Check their order.")
        chain = self.git("rev-list", "--first-parent", "--reverse", f"{good}..{bad}").split()
        # Where `good` came in through a merge, the commits before that merge never had it.
        descendants = set(self.git("rev-list", "--ancestry-path", f"{good}..{bad}").split())
        return [good, *(commit for commit in chain if commit in descendants)]

    def _default_branch(self) -> str:
        remote = self.remote()
        # Offline, the usual names of a default branch are the next best guess.
        with suppress(UserError):
            if remote and (commit := self.local(f"refs/remotes/{remote}/HEAD") or self.fetch(remote, "HEAD")):
                return commit
        for prefix in (f"refs/remotes/{remote}", "refs/heads"):
            for name in ("main", "master", "trunk", "dev"):
                if commit := self.local(f"{prefix}/{name}"):
                    return commit
        raise UserError("Cannot tell the default branch of {root}. Name the base with --base.", root=self.root)

    def remote(self, preferred: Sequence[str] = ("upstream", "origin")) -> str | None:
        """Return the remote to use. In a clone of a fork, pull requests and the default branch belong to upstream."""
        remotes = self.git("remote").splitlines()
        return next((name for name in (*preferred, *remotes) if name in remotes), None)

    def _is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository") == "true"

    def fetch(self, remote: str, ref: str) -> str | None:
        """Return the commit that a remote's ref names, if it has that ref. No ref is written here."""
        lines = self.git("ls-remote", remote, "--", ref, f"{ref}^{{}}").splitlines()
        listed = dict(line.split("\t")[::-1] for line in lines)
        tag = listed.get(f"refs/tags/{ref}^{{}}") or listed.get(f"refs/tags/{ref}")
        branch = listed.get(f"refs/heads/{ref}")
        if tag and branch and tag != branch:
            raise _ambiguous(ref, f"refs/heads/{ref}")
        target = listed.get(ref) or listed.get(f"refs/tags/{ref}") or branch
        return target and self._fetch_object(remote, target)

    def _fetch_object(self, remote: str, target: str) -> str:
        """Return the commit of an object, which is fetched if it is not here."""
        if not self.local(target):
            self.git(*_FETCH, *(["--depth=1"] if self._is_shallow() else []), remote, target)
        return self.git("rev-parse", "--verify", f"{target}^{{commit}}")

    def _deepen(self, remote: str, deepening: str, *refs: str) -> bool:
        commits = [commit for ref in refs if (commit := self.local(ref))]
        fetch = (*_FETCH, deepening, remote)
        # The remote refuses a commit that was made here, but its branches lead to the same history.
        return self._is_shallow() and (self.ask(*fetch, *commits) is not None or self.ask(*fetch) is not None)


def _ambiguous(tag: str, ref: str) -> UserError:
    return UserError(
        "'{tag}' is both a tag and a branch, at different commits. Write refs/tags/{tag} or {ref}.", tag=tag, ref=ref
    )


def containing(folder: Path) -> Repository | None:
    """Return the repository that a folder is in, if any."""
    result = _git(folder, "rev-parse", "--show-toplevel")
    if result.status == 0:
        return Repository(Path(result.out.removesuffix("\n")).resolve())
    if "not a git repository" in result.err:
        return None
    raise UserError("git cannot read {folder}: {error}", folder=folder, error=result.err)


def _git(folder: Path, *args: str | Path, env: Mapping[str, str] | None = None) -> processes.Completed:
    return processes.capture([processes.require("git"), *args], cwd=folder, env=_GIT_ENV | dict(env or {}))
