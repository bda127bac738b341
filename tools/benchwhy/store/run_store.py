"""A run's folder: raw/run.json, one file for each case beside it, and the reports."""

import fcntl
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from benchwhy.model.case import Case
from benchwhy.model.errors import MachineError, UserError
from benchwhy.model.run import SCHEMA, Run
from benchwhy.store import consistency, flat_form, migration, redaction
from benchwhy.system import secrets
from benchwhy.system.atomic import write
from benchwhy.text.translation import translate

# The folder for files that are needed only to resume a run.
UNTIL_FINISHED = "raw/unfinished"
_HEADER = "raw/run.json"
# All that a run leaves if it is killed before it has stored anything.
_LEFTOVERS = {"raw", f"{_HEADER}.part"}
_LONGEST_FOLDER_NAME = 80
_Shape = TypeVar("_Shape")


class _Header(msgspec.Struct):
    schema: str
    run: msgspec.Raw
    cases: Annotated[int, msgspec.Meta(ge=0)]


def is_run(folder: Path) -> bool:
    """Tell whether benchwhy wrote a run into a folder."""
    return (folder / _HEADER).is_file()


def check_unused(folder: Path | None) -> None:
    """Refuse a folder that holds anything, so that nothing is ever overwritten."""
    if folder is None or not folder.exists():
        return
    if is_run(folder):
        raise MachineError(
            "{folder} exists and is not an empty folder. Choose another --output, or continue its run with --resume.",
            folder=folder,
        )
    if not folder.is_dir() or any(path.relative_to(folder).as_posix() not in _LEFTOVERS for path in folder.rglob("*")):
        raise MachineError("{folder} exists and is not an empty folder. Choose another --output.", folder=folder)


def runs_under(folder: Path) -> Iterator[Path]:
    """Yield a folder if it is a run's, or else the runs in the folders below it."""
    if is_run(folder):
        yield folder
    elif folder.is_dir():
        for inner in sorted(folder.iterdir()):
            if not (inner.is_symlink() or inner.name.startswith(".")):
                yield from runs_under(inner)


def latest(home: Path, kind: str) -> Path | None:
    """Return the newest of the runs that were given no folder."""
    runs = filter(is_run, home.glob(f".benchwhy/{kind}-*"))
    return max(runs, key=lambda folder: (folder / _HEADER).stat().st_mtime, default=None)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock a run's folder, so that no other process continues the run."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise MachineError("The run in {folder} is still going on.", folder=folder) from error
        yield
    finally:
        os.close(descriptor)


def relative_to_run(file: Path) -> str:
    """Return a file's path relative to its run's folder, as a report links it."""
    return file.relative_to(next(filter(is_run, file.parents), file.anchor)).as_posix()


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
    params = map("=".join, secrets.redact_params(case.spec.params).items())
    parts = [str(index + 1), case.spec.benchmark.rpartition(".")[2], *params]
    return re.sub(r"[^\w=.-]+", "_", "-".join(parts), flags=re.ASCII)[:_LONGEST_FOLDER_NAME]


def logs(folder: Path, name: str, sides: int) -> list[Path]:
    """Return the log file of each side of a case or a program."""
    return [folder / f"logs/{name}{role}.log" for role in (("-base", "-head") if sides > 1 else ("",))]


def files_folder(log: Path, number: int) -> Path:
    """Return the folder for the result files that the side with this log wrote in one round, counted from 0."""
    return log.parent.with_name("files") / log.stem / str(number + 1)


def save_case(folder: Path, run: Run, index: int) -> None:
    """Store one case. This follows every pair, so it must not cost more as the suite grows."""
    flat = flat_form.flat_case(redaction.redacted(run.cases[index]))
    write(_case_file(folder, index), msgspec.json.encode(flat))


def save(folder: Path, run: Run) -> None:
    """Store a whole run. At every moment the folder holds one that can be read."""
    without_cases = msgspec.Raw(msgspec.json.encode(redaction.redacted(msgspec.structs.replace(run, cases=[]))))
    if not is_run(folder):
        write(folder / _HEADER, msgspec.json.encode(_Header(SCHEMA, without_cases, 0)))
    for index in range(len(run.cases)):
        save_case(folder, run, index)
    write(folder / _HEADER, msgspec.json.encode(_Header(SCHEMA, without_cases, len(run.cases))))


def load(folder: Path) -> Run:
    """Read a run back, finished or not."""
    if not is_run(folder):
        raise UserError("{folder} is not a run's folder: it has no raw/run.json. Check --input.", folder=folder)
    header = read(folder / _HEADER, _Header)
    check_format(folder, header.schema, SCHEMA)
    run = read(folder / _HEADER, Run, header.run)
    if header.cases and not (last := _case_file(folder, header.cases - 1)).exists():
        fault = translate("it counts {count} cases, and there is no {name}", count=header.cases, name=last.name)
        raise _damaged(folder / _HEADER, fault)
    run.cases = [_load_case(_case_file(folder, index), run) for index in range(header.cases)]
    check(folder / _HEADER, consistency.of_run(run))
    for index, case in enumerate(run.cases):
        check(_case_file(folder, index), consistency.of_case(case, run))
    return redaction.redacted(run)


def _load_case(file: Path, run: Run) -> Case:
    case = flat_form.case_of(read(file, flat_form.FlatCase), run)
    migration.update(case.evidence)
    return case


def check(file: Path, faults: Iterator[str]) -> None:
    """Refuse a stored file whose content has a fault."""
    if fault := next(faults, None):
        raise _damaged(file, fault)


def _damaged(file: Path, fault: object) -> UserError:
    return MachineError("{file} is not as benchwhy wrote it: {fault}.", file=file, fault=fault)


def check_format(path: Path, stored: str, known: str) -> None:
    """Refuse a file or a run that was stored in another version of a format."""
    if stored != known:
        raise UserError(
            "{path} is in the format {stored}, and this benchwhy reads {known}. Upgrade it.",
            path=path,
            stored=stored,
            known=known,
        )


def _case_file(folder: Path, index: int) -> Path:
    return folder / f"raw/case-{index + 1}.json"


def read(file: Path, shape: type[_Shape], part: msgspec.Raw | None = None) -> _Shape:
    """Read a file of JSON that benchwhy wrote."""
    try:
        return msgspec.json.decode(part or file.read_text(encoding="utf-8-sig"), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(file, error) from error
