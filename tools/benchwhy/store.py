"""A run's folder: raw/run.json, one file for each case beside it, and the reports."""

import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from benchwhy.errors import UserError
from benchwhy.results import SCHEMA, Case, Run

_HEADER = "raw/run.json"
_LONGEST_FOLDER_NAME = 80
_Shape = TypeVar("_Shape")


class _Header(msgspec.Struct):
    schema: str
    run: msgspec.Raw
    cases: int


def is_run(folder: Path) -> bool:
    """Tell whether benchwhy wrote a run into a folder."""
    return (folder / _HEADER).is_file()


def check_unused(folder: Path | None) -> None:
    """Refuse a folder that holds anything, so that nothing is ever overwritten."""
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder. Choose another --output.")


def new_folder(wanted: Path | None, home: Path, kind: str) -> Path:
    """Create the folder for a run; by default one under .benchwhy, which git is told to ignore."""
    check_unused(wanted)
    if wanted:
        wanted.mkdir(parents=True, exist_ok=True)
        return wanted.resolve()
    runs = home / ".benchwhy"
    runs.mkdir(exist_ok=True)
    (runs / ".gitignore").write_text("*\n")
    name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in count(1):
        folder = runs / (name if attempt == 1 else f"{name}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def folder_name(case: Case, index: int) -> str:
    """Return a name for a case's files. The number keeps it apart from values that differ only in odd letters."""
    parts = [
        str(index + 1),
        case.benchmark.rpartition(".")[2],
        *(f"{name}={value}" for name, value in case.params.items()),
    ]
    return re.sub(r"[^\w=.-]+", "_", "-".join(parts), flags=re.ASCII)[:_LONGEST_FOLDER_NAME]


def write(file: Path, data: bytes) -> None:
    """Replace a file in one step, so that an interruption leaves the old content or the new."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f"{file.name}.part")
    unfinished.write_bytes(data)
    unfinished.replace(file)


def save_case(folder: Path, run: Run, index: int) -> None:
    """Store one case. This follows every pair, so it must not cost more as the suite grows."""
    write(_case_file(folder, index), msgspec.json.encode(run.cases[index]))


def save(folder: Path, run: Run) -> None:
    """Store a whole run."""
    for index in range(len(run.cases)):
        save_case(folder, run, index)
    rest = msgspec.Raw(msgspec.json.encode(msgspec.structs.replace(run, cases=[])))
    write(folder / _HEADER, msgspec.json.encode(_Header(SCHEMA, rest, len(run.cases))))


def load(folder: Path) -> Run:
    """Read a run back, finished or not."""
    if not is_run(folder):
        raise UserError(f"{folder} is not a run's folder: it has no {_HEADER}. Check --input.")
    header = _read(folder / _HEADER, _Header)
    if header.schema != SCHEMA:
        raise UserError(f"{folder} is in the format {header.schema}, and this benchwhy reads {SCHEMA}. Upgrade it.")
    run = _read(folder / _HEADER, Run, header.run)
    run.cases = [_read(_case_file(folder, index), Case) for index in range(header.cases)]
    return run


def _case_file(folder: Path, index: int) -> Path:
    return folder / f"raw/case-{index + 1}.json"


def _read(file: Path, shape: type[_Shape], part: msgspec.Raw | None = None) -> _Shape:
    try:
        return msgspec.json.decode(part or file.read_text(encoding="utf-8-sig"), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{file} is not as benchwhy wrote it: {error}.") from error
