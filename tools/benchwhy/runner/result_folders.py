"""The result files in a folder, among whatever else a CI job has left there."""

from collections.abc import Callable
from pathlib import Path

from benchwhy.config import selection
from benchwhy.formats import recognition
from benchwhy.formats.result import Result
from benchwhy.model.errors import UserError
from benchwhy.store import run_store
from benchwhy.system import console

# Returns the results of a file or a run, or none if it is a file of another kind.
Reader = Callable[[Path], list[Result]]
_DOCUMENTS = {".md", ".markdown", ".html", ".htm"}


def is_plain(path: Path) -> bool:
    """Tell whether a path is a folder, and not a run's."""
    return path.is_dir() and not run_store.is_run(path)


def candidates(folder: Path) -> list[Path]:
    """Return the runs and the text files that lie directly in a folder."""
    return [path for path in _entries(folder) if run_store.is_run(path) or _is_text(path)]


def read(folder: Path, reader: Reader) -> dict[Path, list[Result]]:
    """Return the results of each file that has any, and name the rest.

    A summary repeats other files, or shows other runs, so documents are read only if nothing else has results.
    """
    found = _search(folder, reader, in_documents=False) or _search(folder, reader, in_documents=True)
    if unread := [path.relative_to(folder).as_posix() for path in _unread(folder, found)]:
        console.say(
            "No scores were taken from these in {folder}:{names}", folder=folder, names=selection.listing(unread)
        )
    if not found:
        raise UserError("The folder {path} has no result files.", path=folder)
    return found


def _search(folder: Path, reader: Reader, *, in_documents: bool) -> dict[Path, list[Result]]:
    """Return a folder's own results, or else its subfolders'. Those below a run's results may be another run's."""
    files = (file for file in candidates(folder) if (file.suffix.lower() in _DOCUMENTS) == in_documents)
    if found := {file: results for file in files if (results := reader(file))}:
        return found
    for inner in _entries(folder):
        if is_plain(inner) and not inner.is_symlink():
            found |= _search(inner, reader, in_documents=in_documents)
    return found


def _unread(folder: Path, found: dict[Path, list[Result]]) -> list[Path]:
    """Return the files that gave no results. A folder of nothing else stands for its files."""
    entered = {folder} | {parent for file in found for parent in file.parents if parent.is_relative_to(folder)}
    return [path for inner in sorted(entered) for path in _entries(inner) if path not in found and path not in entered]


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))


def _is_text(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return not recognition.is_binary(file.read(recognition.OPENING_LENGTH))
