"""What history keeps of a run: one small file, named for its content, that is never changed."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from benchwhy.history import configuration
from benchwhy.model import units
from benchwhy.model.metrics import ALLOCATION, ALLOCATION_FLOOR, RETAINED, TIME, Direction
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import SCHEMA as RUN_SCHEMA
from benchwhy.model.run import Heap, Machine, users_flags
from benchwhy.store import consistency, run_store
from benchwhy.system import atomic, secrets

SCHEMA = "benchwhy-history/1"
FOLDER = "runs"
# The start of the year 9000, in seconds since 1970. Python has no dates much later.
_LATEST = 221_845_392_000


class Measurement(Struct, omit_defaults=True):
    """One case. `value` is in nanoseconds per operation, or with an anchor it is the ratio to the anchor's time.

    Another `metric` is in its own `unit`. Its ratio to an anchor is above 1 where it is worse.
    """

    benchmark: str
    params: dict[str, str]
    mode: str
    value: float
    error: float = 0
    java: str | None = None
    threads: int | None = None
    flags: str = ""
    machine: Machine | None = None
    metric: str = TIME
    unit: str = ""
    direction: Direction = "lower"


class Entry(Struct, omit_defaults=True):
    """One run. A field may be added but never changed. `committed` is in seconds since 1970.

    `measurements` are the cases' times, and `metrics` their other gated metrics. `conditions`, and a
    measurement's `flags`, are summaries that configuration.py makes. Version 0.1.0 stored them whole.
    """

    schema: str
    created: str
    commit: str
    committed: int
    subject: str
    machine: Machine
    measurements: list[Measurement]
    anchor: str | None = None
    conditions: str = ""
    metrics: list[Measurement] = []


class _Versioned(Struct):
    schema: str


def of_run(folder: Path) -> Entry | str:
    """Return a run's entry, or else why it has no place in a history."""
    if not (folder / "report.json").is_file():
        return "it has no report.json"
    _check_version(folder / "report.json", RUN_SCHEMA)
    report = run_store.read(folder / "report.json", Report)
    if report.diagnostic or report.machine is None or report.kind == "bisect":
        return "it is diagnostic, a bisection, or was measured elsewhere"
    if not report.finished:
        return "it did not finish"
    if not report.sides or any(side.edited or side.commit is None for side in report.sides):
        return "it measured files that are not committed"
    base, head = report.sides[0], report.sides[-1]
    compared = any(case.base_score is not None for case in report.cases)
    timed = [(case, found) for case in report.cases if (found := _measurement(case, compared=compared))]
    measurements = [found for _, found in timed]
    if not measurements:
        return "it has no scores"
    entry = Entry(
        SCHEMA, report.created, head.commit or "", head.committed or 0, head.subject or "", report.machine, measurements
    )
    entry.metrics = [each for case, found in timed for each in _other_metrics(case, found, compared=compared)]
    entry.anchor = base.commit if compared else None
    variants = f"{base.variant or '-'} / {head.variant or '-'}" if base.variant or head.variant else ""
    entry.conditions = f"{head.conditions or ''} {variants}".strip()
    run_store.check(folder / "report.json", _faults(entry))
    return _without_arguments(entry)


def add(entry: Entry, root: Path) -> bool:
    """Write an entry, and tell whether it is new. Writers share no file, so they need no lock."""
    data = msgspec.json.encode(entry) + b"\n"
    name = hashlib.sha256(data).hexdigest()[:20]
    file = root / FOLDER / name[:2] / f"{name}.json"
    if file.exists():
        return False
    atomic.write(own := file.with_suffix(f".{os.urandom(4).hex()}"), data)
    own.replace(file)
    return True


def read_all(root: Path) -> list[Entry]:
    """Read a store."""
    entries = []
    for file in sorted(root.glob(f"{FOLDER}/*/*.json")):
        _check_version(file, SCHEMA)
        run_store.check(file, _faults(entry := run_store.read(file, Entry)))
        entries.append(_without_arguments(entry))
    # A run can be there twice, with its arguments and without.
    return list({msgspec.json.encode(entry): entry for entry in entries}.values())


def _without_arguments(entry: Entry) -> Entry:
    def summarised(case: Measurement) -> Measurement:
        return replace(case, params=secrets.redact_params(case.params), flags=configuration.summary(case.flags))

    return replace(
        entry,
        subject=secrets.redact_named(entry.subject),
        conditions=configuration.summary(entry.conditions),
        measurements=list(map(summarised, entry.measurements)),
        metrics=list(map(summarised, entry.metrics)),
    )


def _faults(entry: Entry) -> Iterator[str]:
    if not 0 <= entry.committed < _LATEST:
        yield f"committed cannot be {entry.committed}"
    if not entry.measurements:
        yield "it has no measurements"
    yield from consistency.of_numbers(msgspec.to_builtins(entry.machine))
    for case in (*entry.measurements, *entry.metrics):
        if not 0 <= case.value <= consistency.LARGEST:
            yield f"the value of {case.benchmark} cannot be {case.value}"
        if case.error < 0 or (case.threads or 0) < 0:
            yield f"{case.benchmark} has a negative error or number of threads"


def _check_version(file: Path, known: str) -> None:
    run_store.check_format(file, run_store.read(file, _Versioned).schema, known)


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
    flags = " ".join(users_flags(case.jvm_flags or [], case.plan.heap if case.plan else Heap()))
    return Measurement(
        case.benchmark, case.params, case.mode, value, error, case.java, case.threads, flags, case.machine
    )


def _other_metrics(case: CaseReport, time: Measurement, *, compared: bool) -> Iterator[Measurement]:
    """Lines have a logarithmic scale, so allocation counts as at least one object, and a leak has no line."""
    for each in case.comparisons or []:
        if not each.gated or each.metric in {TIME, RETAINED} or each.head is None or each.direction is None:
            continue
        least = ALLOCATION_FLOOR if each.metric == ALLOCATION else 0
        own, head = replace(time, metric=each.metric, error=0), max(least, each.head)
        if head > 0 and not compared:
            yield replace(own, value=head, unit=each.unit, direction=each.direction)
        elif head > 0 and each.base is not None and (base := max(least, each.base)) > 0:
            yield replace(own, value=head / base if each.direction == "lower" else base / head)
