"""Searching the files that a build left for known secrets."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from benchwhy.builds import packed_files
from benchwhy.changes import folders
from benchwhy.system import secrets
from benchwhy.system.secret_forms import Forms

_PLACEHOLDER = re.compile(rb"\$\{[^}\s]+\}|@[\w.-]+@|\$[A-Za-z]")
# Of a key or a certificate, only the encoded lines are its own.
_ENCODED_LINE = re.compile(r"[A-Za-z0-9+/]{32,}")
# The POMs of the project and of its dependencies, which are copied as they are.
_COPIED_POM = re.compile(r"META-INF/maven/.*/pom\.xml$")


class Search:
    """A search for some secrets.

    A distinctive secret counts wherever it is. A short or common one, such as `test`, is in every build by chance.
    It counts only in a text that the build wrote: where it fills a placeholder, or follows a name such as `password`.
    """

    def __init__(self, known: Collection[str]) -> None:
        distinctive = set(filter(secrets.is_distinctive, known))
        lines = {line for secret in distinctive if "\n" in secret for line in _ENCODED_LINE.findall(secret)}
        self._distinctive = [Forms(secret.strip()) for secret in distinctive | lines]
        self._common = [Forms(secret.strip()) for secret in set(known) - distinctive if secret.strip()]
        self._reader = packed_files.Reader()

    def is_in(self, data: bytes) -> bool:
        """Tell whether some bytes hold a distinctive secret."""
        return any(forms.is_in(data) for forms in self._distinctive)

    def first_holder(self, files: Iterable[tuple[str, Path]], sources: "Sources | None" = None) -> str | None:
        """Return the name of the first file that holds a secret, or that is too large to tell.

        Without `sources`, the files are not the build's own, and only distinctive secrets count.
        """
        if not (self._distinctive or self._common):
            return None
        for name, file in files:
            try:
                if holder := self._holder_in(name, file, sources):
                    return holder
            except packed_files.TooLargeError:
                return name
        return None

    def _holder_in(self, name: str, file: Path, sources: "Sources | None") -> str | None:
        if self.is_in(os.fsencode(name)):
            return name
        if file.is_symlink():
            return name if self.is_in(os.fsencode(file.readlink())) else None
        for inner_name, data in self._reader.contents(file, name) if file.is_file() else ():
            if self.is_in(data):
                return inner_name
            if sources and self._was_written(inner_name, data, sources) and not sources.is_unchanged(name):
                return inner_name
        return None

    def _was_written(self, name: str, data: bytes, sources: "Sources") -> bool:
        """Tell whether a text has a short or common secret that no source of the same name accounts for."""
        if not self._common or b"\0" in data or _COPIED_POM.search(name):
            return False
        for forms in self._common:
            if count := forms.count_words(data):
                namesakes = sources.named_like(name)
                if count <= max(map(forms.count_words, namesakes), default=0):
                    continue
                if any(map(_PLACEHOLDER.search, namesakes)) or forms.is_labelled_in(data):
                    return True
        return False


class Sources:
    """The files in `folder` that were there before its build. `checksums` are what they had then."""

    def __init__(self, folder: Path, checksums: Mapping[str, bytes]) -> None:
        self._folder = folder
        self._checksums = checksums
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for name in checksums:
            self._by_file_name[_file_name(name)].append(name)
        self._texts: dict[str, list[bytes]] = {}

    def is_unchanged(self, name: str) -> bool:
        """Tell whether a file is a source that the build left as it was."""
        file = self._folder / name
        return name in self._checksums and file.is_file() and folders.checksum(file) == self._checksums[name]

    def named_like(self, name: str) -> list[bytes]:
        """Return the sources from which a file may have been copied or filtered."""
        file_name = _file_name(name)
        if file_name not in self._texts:
            unchanged = filter(self.is_unchanged, self._by_file_name.get(file_name, ()))
            self._texts[file_name] = [(self._folder / source).read_bytes() for source in unchanged]
        return self._texts[file_name]


def _file_name(name: str) -> str:
    return name.rpartition("/")[2]
