"""The settings as a commit has them: to judge with a ref's, and to tell which of them a head has changed."""

from collections.abc import Sequence
from pathlib import Path

from benchwhy.config import gates, judging, settings
from benchwhy.config.judging import SettingsUse
from benchwhy.config.settings import FILE_NAME, Project, Settings
from benchwhy.git import repositories
from benchwhy.git.repositories import Repository
from benchwhy.model.errors import UserError
from benchwhy.model.run import Side
from benchwhy.system import console


def judged_by(ref: str, project: Project) -> Project:
    """Return the project with the judging keys of a ref's settings."""
    repository = _repository(project)
    if repository is None:
        raise UserError(
            "--settings-from reads {file} at a ref, and that file is not in the compared repository.",
            file=project.home / FILE_NAME,
        )
    commit = repository.commit(ref)
    try:
        theirs = _at_commit(repository, commit, project.home)
    except _UnreadableError as error:
        # The change that repairs the file must be able to pass.
        console.say("The settings of {ref} cannot be read, so the defaults judge. {error}", ref=ref, error=error.cause)
        theirs = None
    taken = judging.taken_from(theirs, project.settings, project.home)
    return Project((project.home / taken.project).resolve(), project.home, taken)


def changed(project: Project, sides: Sequence[Side], use: SettingsUse) -> list[str]:
    """Return the judging keys that differ between the first side, which is a base, and the last, which is a head."""
    base = sides[0]
    head = sides[-1]
    # A jar has no settings, and a base with edits is the very working tree that the head is.
    if base.commit is None or head.commit is None or base.edited:
        return []
    repository = _repository(project)
    if repository is None:
        return []
    base_settings = _or_defaults(repository, base.commit, project.home)
    if head.edited:
        head_settings = _of_working_tree(repository, project.home)
    else:
        head_settings = _or_defaults(repository, head.commit, project.home)
    return judging.changed(base_settings, head_settings, use)


class _UnreadableError(Exception):
    """A commit has a settings file that benchwhy refuses."""

    def __init__(self, cause: UserError) -> None:
        self.cause = cause


def _repository(project: Project) -> Repository | None:
    """Return the compared repository, if the settings are kept in it."""
    repository = repositories.containing(project.folder)
    if repository is None or repositories.containing(project.home) != repository:
        return None
    is_inside = (project.home / FILE_NAME).resolve().is_relative_to(repository.root)
    return repository if is_inside else None


def _at_commit(repository: Repository, commit: str, home: Path) -> Settings | None:
    """Return a commit's settings, or None if it has no file."""
    file = home.relative_to(repository.root) / FILE_NAME
    content = repository.content(commit, file)
    if content is None:
        return None
    try:
        found = settings.parse(content, file)
        gates.resolve(found)
    except UserError as error:
        raise _UnreadableError(error) from error
    return found


def _or_defaults(repository: Repository, commit: str, home: Path) -> Settings:
    try:
        return _at_commit(repository, commit, home) or Settings()
    except _UnreadableError:
        return Settings()


def _of_working_tree(repository: Repository, home: Path) -> Settings:
    """Return the settings on disk, without what flags replace. A file that git ignores is no part of the head."""
    if repository.ask("check-ignore", home / FILE_NAME):
        return Settings()
    return settings.open_project(home).settings
