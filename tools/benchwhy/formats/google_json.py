"""Google Benchmark's JSON."""

import math
import re
from collections import defaultdict
from statistics import fmean
from typing import Any

import msgspec
from msgspec import Struct

from benchwhy.formats import json_text
from benchwhy.formats.result import Place, Result, UnreadableError, checked_score
from benchwhy.model import units
from benchwhy.model.errors import UserError, without_root
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading
from benchwhy.model.notices import Failure

# Old files mark an aggregate by its name alone.
_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
_NOT_PARAMETERS = ("min_time", "min_warmup_time", "iterations", "repeats")
_INDEXES = {"family_index", "per_family_instance_index", "repetition_index"}
_NOT_COUNTERS = {*_INDEXES, "repetitions", "threads", "iterations", "real_time"}
# Google Benchmark writes these without quotes, which JSON does not allow.
_NOT_FINITE = re.compile(r'(?<=": )-?(NaN|nan|Infinity|inf)(?= *[,}\r\n])')
_SETUP = {"machine": "host_name", "cpus": "num_cpus", "build": "library_build_type"}
_KEY = re.compile(r'"(?:mhz_per_cpu"|benchmarks"\s*:)')
_OWN_KEY = re.compile(r'"(?:mhz_per_cpu|real_time|run_type|error_occurred)"')


class _File(Struct):
    benchmarks: list[dict[str, Any]]
    context: dict[str, Any] = {}


class _Row(Struct):
    name: str
    run_type: str = ""
    real_time: float | None = None
    time_unit: str = "ns"
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False


def recognises(text: str) -> bool:
    """Tell whether the text is an object with Google Benchmark's keys. Other JSON can list `benchmarks` too."""
    return json_text.start(text, "{", _KEY) is not None and _OWN_KEY.search(text) is not None


def read(text: str) -> list[Result]:
    """Return the results. Repetitions are one fork, and an aggregate is used only where they were left out."""
    file = json_text.decode(_NOT_FINITE.sub("null", text), "{", _KEY, _File)
    runs: dict[str, list[tuple[_Row, dict[str, Any]]]] = defaultdict(list)
    for number, fields in enumerate(file.benchmarks, 1):
        row = _row(fields, UserError("benchmark {number}", number=number))
        aggregate = _AGGREGATE.fullmatch(row.name) if row.run_type != "iteration" else None
        if aggregate and (row.run_type or aggregate[1] in runs or row.real_time is None):
            if aggregate[2] == "mean" and aggregate[1] not in runs:
                runs[aggregate[1]].append((row, fields))
        elif row.run_type != "aggregate" and not row.skipped:
            runs[row.name].append((row, fields))
    setup = {name: str(value) for name, key in _SETUP.items() if (value := file.context.get(key))}
    return [_result(name, rows, setup) for name, rows in runs.items()]


def identify(name: str) -> tuple[str, dict[str, str], int]:
    """Split a name into the benchmark, its parameters and its threads. Unnamed arguments are arg, arg2 and so on."""
    benchmark, *parts = name.split("/")
    params: dict[str, str] = {}
    for part in parts:
        key, colon, value = part.partition(":")
        if re.fullmatch(r"-?\d+[kMG]?", part):
            params[f"arg{len(params) + 1}" if params else "arg"] = part
        elif colon and re.fullmatch(r"-?[\d.]+", value) and key not in {*_NOT_PARAMETERS, *params}:
            params[key] = value
        else:
            benchmark += f"/{part}"
    threads = params.pop("threads", "1")
    return benchmark, params, int(threads) if threads.isdigit() else 1


def _row(fields: dict[str, Any], place: Place) -> _Row:
    try:
        row = msgspec.convert(fields, _Row)
    except msgspec.ValidationError as error:
        raise UnreadableError(place, "{problem}.", problem=without_root(error)) from error
    if row.time_unit not in units.NANOS:
        raise UnreadableError(place, "'{unit:.40}' is not a unit of time.", unit=row.time_unit)
    return row


def _result(name: str, rows: list[tuple[_Row, dict[str, Any]]], setup: dict[str, str]) -> Result:
    benchmark, params, threads = identify(name)
    result = Result(benchmark, params, "avgt", threads, None)
    if failed := [row for row, _ in rows if row.error_occurred or row.real_time is None]:
        result.failure = failed[0].error_message or Failure("no-time")
        return result
    unit = rows[0][0].time_unit
    times = [
        checked_score(row.real_time or 0, name) * units.NANOS[row.time_unit] / units.NANOS[unit] for row, _ in rows
    ]
    counters: dict[str, list[float]] = defaultdict(list)
    for _, fields in rows:
        for key, value in fields.items():
            if key not in _NOT_COUNTERS and type(value) in {int, float} and math.isfinite(value):
                counters[key].append(value)
    metrics = [Metric(key, fmean(values), unit if key == "cpu_time" else "") for key, values in counters.items()]
    # Until 2017 times were whole numbers.
    step = all(isinstance(fields["real_time"], int) for _, fields in rows)
    result.reading = Reading(unit, [fmean(times)], [times], step=float(step), metrics=metrics, setup=setup)
    return result
