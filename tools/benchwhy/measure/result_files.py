"""Metrics from the JSON files that a benchmark writes."""

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from benchwhy.config.settings import MetricSettings
from benchwhy.model.errors import FailureError
from benchwhy.model.findings import Metric
from benchwhy.system import secrets
from benchwhy.system.capture import LARGEST_OUTPUT


class ResultFiles:
    """The files under a benchmark's folder that the settings name, and that change after this object is made."""

    def __init__(self, settings: Mapping[str, MetricSettings], folder: Path) -> None:
        self._settings = {name: metric for name, metric in settings.items() if metric.file}
        self._folder = folder
        self._before = self._states()

    def written(self) -> list[Path]:
        """Return the files that are new or changed."""
        return [file for file, state in self._states().items() if state != self._before.get(file)]

    def collect(self, kept_in: Path) -> list[Metric]:
        """Copy the written files into a folder, and return each metric's mean over the files that have its field."""
        documents = {}
        for file in self.written():
            data = content(file)
            copy = kept_in / file.relative_to(self._folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(secrets.redact_bytes(data))
            documents[file] = document(data, copy)
        metrics = []
        for name, metric in self._settings.items():
            files = [file for file in self._folder.glob(metric.file or "") if file in documents]
            values = [number(documents[file], metric.field or name, file) for file in files]
            if known := [value for value in values if value is not None]:
                metrics.append(Metric(name, fmean(known), metric.unit, compared_as=name))
        return metrics

    def _states(self) -> dict[Path, tuple[int, int, int]]:
        files = {file for metric in self._settings.values() for file in self._folder.glob(metric.file or "")}
        stats = {file: file.stat() for file in sorted(files) if file.is_file()}
        return {file: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for file, stat in stats.items()}


def content(file: Path) -> bytes:
    """Return a result file's bytes, or raise if the file is too large."""
    if file.stat().st_size > LARGEST_OUTPUT:
        raise FailureError("large-file", file=file, size=LARGEST_OUTPUT // 10**6)
    return file.read_bytes()


def document(data: bytes, file: Path) -> object:
    """Return the JSON in a file's bytes."""
    try:
        return json.loads(data, parse_int=float)
    except (ValueError, RecursionError) as error:
        raise FailureError("not-json", file=file, problem=error) from error


def number(whole: object, field: str, file: Path) -> float | None:
    """Return a field of a file's JSON, if it has it. True is 1 and false is 0."""
    value = _lookup(whole, field)
    if isinstance(value, bool):
        return float(value)
    if value is None or (isinstance(value, float) and abs(value) < 1e100):
        return value
    raise FailureError("not-a-number", field=field, file=file.name, value=secrets.redact(json.dumps(value))[:60])


def _lookup(whole: object, path: str) -> object:
    """Follow keys and list indexes that dots separate. A key may have dots of its own, as p99.9 does."""
    children = dict(enumerate(whole)) if isinstance(whole, list) else whole
    for key, child in children.items() if isinstance(children, dict) else ():
        if path == str(key):
            return child
        if path.startswith(f"{key}.") and (value := _lookup(child, path.removeprefix(f"{key}."))) is not None:
            return value
    return None
