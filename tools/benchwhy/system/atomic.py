"""Writing a file in one step."""

from contextlib import suppress
from pathlib import Path


def write(file: Path, data: bytes) -> None:
    """Replace a file in one step, so that an interruption leaves the old content or the new."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f"{file.name}.part")
    try:
        unfinished.write_bytes(data)
    except OSError as error:
        with suppress(OSError):
            unfinished.unlink()
        raise OSError(error.errno, error.strerror, str(file)) from error
    unfinished.replace(file)
