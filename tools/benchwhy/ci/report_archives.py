"""Unpacking a report that a CI system has kept. A pull request's code could have written it."""

import io
import zipfile
import zlib
from pathlib import Path

from benchwhy.model.errors import UserError

_MOST_BYTES = 1 << 30


def unpack(archive: bytes, folder: Path) -> None:
    """Write the files of a zip archive into a folder. zipfile makes no links, and writes nothing outside it."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            if sum(file.file_size for file in files.infolist()) > _MOST_BYTES:
                raise UserError("The stored report is larger than 1 GB.")
            files.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise UserError("The stored report is damaged: {error}", error=error) from error
