"""What history keeps of a run: one small file, named for its content, that is never changed."""

import hashlib
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from benchwhy import store
from benchwhy.analysis import units
from benchwhy.harnesses.jmh.launch import PRE_TOUCH
from benchwhy.report.model import CaseReport, Report
from benchwhy.results import SCHEMA as RUN_SCHEMA
from benchwhy.results import Machine

SCHEMA = "benchwhy-history/1"
FOLDER = "runs"


class Measurement(Struct, omit_defaults=True):
    """One case. `value` is in nanoseconds per operation, or with an anchor it is the ratio to the anchor's time."""

    benchmark: str
    params: dict[str, str]
    mode: str
    value: float
    error: float = 0
    java: str | None = None
    threads: int | None = None
    flags: str = ""
    machine: Machine | None = None


class Entry(Struct, omit_defaults=True):
    """One run. A field may be added but never changed. `committed` is in seconds since 1970."""

    schema: str
    created: str
    commit: str
    committed: int
    subject: str
    machine: Machine
    measurements: list[Measurement]
    anchor: str | None = None
    conditions: str = ""


class _Versioned(Struct):
    schema: str


def of_run(folder: Path) -> Entry | str:
    """Return a run's entry, or else why it has no place in a history."""
    if not (folder / "report.json").is_file():
        return "it has no report.json"
    _check_version(folder / "report.json", RUN_SCHEMA)
    report = store.read(folder / "report.json", Report)
    if report.diagnostic or report.machine is None or report.kind == "bisect":
        return "it is diagnostic, a bisection, or was measured elsewhere"
    if not report.finished:
        return "it did not finish"
    if any(side.edited or side.commit is None for side in report.sides):
        return "it measured files that are not committed"
    base, head = report.sides[0], report.sides[-1]
    compared = any(case.base_score is not None for case in report.cases)
    measurements = [found for case in report.cases if (found := _measurement(case, compared=compared))]
    if not measurements:
        return "it has no scores"
    entry = Entry(
        SCHEMA, report.created, head.commit or "", head.committed or 0, head.subject or "", report.machine, measurements
    )
    entry.anchor = base.commit if compared else None
    variants = f"{base.variant or '-'} / {head.variant or '-'}" if base.variant or head.variant else ""
    entry.conditions = f"{head.conditions or ''} {variants}".strip()
    return entry


def add(entry: Entry, root: Path) -> bool:
    """Write an entry, and tell whether it is new. Writers share no file, so they need no lock."""
    data = msgspec.json.encode(entry) + b"\n"
    name = hashlib.sha256(data).hexdigest()[:20]
    file = root / FOLDER / name[:2] / f"{name}.json"
    if file.exists():
        return False
    store.write(own := file.with_suffix(f".{os.urandom(4).hex()}"), data)
    own.replace(file)
    return True


def read_all(root: Path) -> list[Entry]:
    """Read a store."""
    files = sorted(root.glob(f"{FOLDER}/*/*.json"))
    for file in files:
        _check_version(file, SCHEMA)
    return [store.read(file, Entry) for file in files]


def _check_version(file: Path, known: str) -> None:
    store.check_format(file, store.read(file, _Versioned).schema, known)


def _measurement(case: CaseReport, *, compared: bool) -> Measurement | None:
    """Scores in lockstep are not those of a lone fork, so of a comparison only the ratio is kept."""
    unit_nanos = units.nanos(case.unit or "")
    if case.failure or not case.score or (case.change if compared else unit_nanos) is None:
        return None
    if case.change:
        value, error = 1 + case.change.estimate, case.change.estimate - case.change.low
    else:
        value = (unit_nanos or 1) * (1 / case.score if case.direction == "higher" else case.score)
        error = value * (case.error or 0) / case.score
    # Before this flag come those that the pilot chooses anew for every run.
    flags = " ".join(case.jvm_flags or []).split(PRE_TOUCH, 1)[-1].strip()
    return Measurement(
        case.benchmark, case.params, case.mode, value, error, case.java, case.threads, flags, case.machine
    )
