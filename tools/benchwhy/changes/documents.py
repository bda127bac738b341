"""The definition of a document. It is narrow, because a changed document makes nothing build or run again."""

from pathlib import PurePath

_ENDINGS = {".md", ".adoc", ".rst"}


def is_document(path: PurePath | str) -> bool:
    """Tell whether a file, given by its relative path, is one that no build or benchmark reads unless it is told to.

    A file under a folder called src may be a resource, so it is never a document.
    """
    file = PurePath(path)
    if file.is_relative_to(".github"):
        return True
    return file.suffix in _ENDINGS and "src" not in file.parts
