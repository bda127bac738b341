"""A run's entry in a history: one small file, named for its content, that is never changed."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from benchwhy.history import old_secrets
from benchwhy.model import units
from benchwhy.model.machine import Machine
from benchwhy.model.metrics import ALLOCATION, ALLOCATION_FLOOR, RETAINED, TIME, Direction
from benchwhy.model.plan import Heap, users_flags
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import SCHEMA as RUN_SCHEMA
from benchwhy.store import consistency, run_store
from benchwhy.system import atomic, secrets
from benchwhy.text.translation import translate

SCHEMA = "benchwhy-history/1"
FOLDER = "runs"
# The start of the year 9000, in seconds since 1970. Python has no dates much later.
_LATEST = 221_845_392_000
_SUMMARY = re.compile(r"(?:.* )?#[0-9a-f]{12}")
# Switches and sizes of the JVM, and the versions of toolchains. None has room for a secret.
_HARMLESS = re.compile(r"-XX:[+-]\w+|-X(?:m[sxn]|ss)\d+[kmgtKMGT]?|-Xint|-Xcomp|JDK [\d._]+|go1[\d.]+")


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
    measurement's `flags`, are summaries without secrets. Version 0.1.0 stored them whole.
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


def from_run(folder: Path) -> Entry | str:
    """Return a run's entry, or else the translated reason for leaving the run out of a history.

    It is made from the report that the run published. Judging the stored run again could give another version's
    intervals, and since an entry is named for its content, a history would then have the run twice.
    """
    if not (file := folder / "report.json").is_file():
        return translate("it has no report.json")
    _check_version(file, RUN_SCHEMA)
    report = run_store.read(file, Report)
    if report.diagnostic or report.machine is None or report.kind == "bisect":
        return translate("it is diagnostic, a bisection, or was measured elsewhere")
    if not report.finished:
        return translate("it did not finish")
    if not report.sides or any(side.edited or side.commit is None for side in report.sides):
        return translate("it measured files that are not committed")
    [numbered] = old_secrets.numbered([[(case.benchmark, case.params) for case in report.cases]])
    cases = [replace(case, params=params) for case, params in zip(report.cases, numbered, strict=True)]
    base, head = report.sides[0], report.sides[-1]
    compared = any(case.base_score is not None for case in report.cases)
    timed = [(case, time) for case in cases if (time := _measurement(case, compared=compared))]
    measurements = [time for _, time in timed]
    if not measurements:
        return translate("it has no scores")
    entry = Entry(
        SCHEMA, report.created, head.commit or "", head.committed or 0, head.subject or "", report.machine, measurements
    )
    entry.metrics = [metric for case, time in timed for metric in _other_metrics(case, time, compared=compared)]
    entry.anchor = base.commit if compared else None
    variants = f"{base.variant or '-'} / {head.variant or '-'}" if base.variant or head.variant else ""
    entry.conditions = f"{head.conditions or ''} {variants}".strip()
    run_store.check(file, _faults(entry))
    return _without_arguments(entry)


def add(entry: Entry, root: Path) -> bool:
    """Write an entry, and tell whether it is new. Writers share no file, so they need no lock."""
    data = msgspec.json.encode(entry) + b"\n"
    name = hashlib.sha256(data).hexdigest()[:20]
    file = root / FOLDER / name[:2] / f"{name}.json"
    if file.exists():
        return False
    atomic.write(temporary := file.with_suffix(f".{os.urandom(4).hex()}"), data)
    temporary.replace(file)
    return True


def read_all(root: Path) -> list[Entry]:
    """Read every entry of a history."""
    entries = []
    for file in sorted(root.glob(f"{FOLDER}/*/*.json")):
        _check_version(file, SCHEMA)
        run_store.check(file, _faults(entry := run_store.read(file, Entry)))
        entries.append(_without_arguments(entry))
    # A run can be there twice, with its arguments and without.
    return list({msgspec.json.encode(entry): entry for entry in _with_numbers(entries)}.values())


def _with_numbers(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yield the entries with a number in place of each secret parameter that an old version stored."""
    cases = [[*entry.measurements, *entry.metrics] for entry in entries]
    numbered = old_secrets.numbered([[(case.benchmark, case.params) for case in each] for each in cases])
    for entry, old, params in zip(entries, cases, numbered, strict=True):
        new = [replace(case, params=own) for case, own in zip(old, params, strict=True)]
        times = len(entry.measurements)
        yield replace(entry, measurements=new[:times], metrics=new[times:])


def _without_arguments(entry: Entry) -> Entry:
    def summarised(case: Measurement) -> Measurement:
        return replace(case, flags=_summary(case.flags))

    return replace(
        entry,
        subject=secrets.redact_named(entry.subject),
        conditions=_summary(entry.conditions),
        measurements=list(map(summarised, entry.measurements)),
        metrics=list(map(summarised, entry.metrics)),
    )


def _summary(text: str) -> str:
    """Return what a history keeps of flags, arguments and variables: harmless words, and a digest of the whole.

    The digest tells trends apart. It stays the same when a token changes, and a summary is its own summary.
    """
    if not text or _SUMMARY.fullmatch(text):
        return text
    hidden = secrets.comparable(secrets.redact_named(text))
    words = re.findall(r"JDK \S+|\S+", hidden)
    harmless = list(filter(_HARMLESS.fullmatch, words))
    if harmless == words:
        return hidden
    return " ".join([*harmless, f"#{hashlib.sha256(hidden.encode()).hexdigest()[:12]}"])


def _faults(entry: Entry) -> Iterator[str]:
    if not 0 <= entry.committed < _LATEST:
        yield translate("{field} cannot be {value}", field="committed", value=entry.committed)
    if not entry.measurements:
        yield translate("it has no measurements")
    yield from consistency.of_numbers(msgspec.to_builtins(entry.machine))
    for case in (*entry.measurements, *entry.metrics):
        if not 0 <= case.value <= consistency.LARGEST:
            yield translate("the value of {name} cannot be {value}", name=case.benchmark, value=case.value)
        if case.error < 0 or (case.threads or 0) < 0:
            yield translate("{name} has a negative error or number of threads", name=case.benchmark)


def _check_version(file: Path, known: str) -> None:
    run_store.check_format(file, run_store.read(file, _Versioned).schema, known)


def _measurement(case: CaseReport, *, compared: bool) -> Measurement | None:
    """Return a case's time. Of a comparison only the ratio is kept, as lockstep scores are not a lone fork's."""
    unit_nanos = units.nanos(case.unit or "")
    if case.failure or not case.score or (case.change if compared else unit_nanos) is None:
        return None
    if case.change:
        value = 1 + case.change.estimate
        error = case.change.estimate - case.change.low
    else:
        value = (unit_nanos or 1) * (1 / case.score if case.direction == "higher" else case.score)
        error = value * (case.error or 0) / case.score
    flags = " ".join(users_flags(case.jvm_flags or [], case.plan.heap if case.plan else Heap()))
    return Measurement(
        case.benchmark, case.params, case.mode, value, error, case.java, case.threads, flags, case.machine
    )


def _other_metrics(case: CaseReport, time: Measurement, *, compared: bool) -> Iterator[Measurement]:
    """Yield a case's other gated metrics. The scale is logarithmic, so allocation has a floor and leaks are omitted."""
    for other in case.comparisons or []:
        if not other.gated or other.metric in {TIME, RETAINED} or other.head is None or other.direction is None:
            continue
        least = ALLOCATION_FLOOR if other.metric == ALLOCATION else 0
        measurement = replace(time, metric=other.metric, error=0)
        head = max(least, other.head)
        if head > 0 and not compared:
            yield replace(measurement, value=head, unit=other.unit, direction=other.direction)
        elif head > 0 and other.base is not None and (base := max(least, other.base)) > 0:
            yield replace(measurement, value=head / base if other.direction == "lower" else base / head)
