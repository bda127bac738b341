"""The metrics that the settings take from files, for results that lie in one folder with those files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PurePath
from statistics import fmean

from benchwhy.analysis import file_owners
from benchwhy.analysis.file_owners import Clues
from benchwhy.config.settings import MetricSettings
from benchwhy.formats.result import Result
from benchwhy.measure import result_files
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.findings import Metric
from benchwhy.model.notices import notice
from benchwhy.text.messages import Messages

_ByFile = Mapping[Path, Sequence[Result]]


def add(folder: Path, by_file: _ByFile, settings: Mapping[str, MetricSettings]) -> None:
    """Give the results of a folder's files each metric that has its files there too. A run has its own already."""
    for name, metric in settings.items():
        try:
            figures = _figures(folder, by_file, metric.file, metric.field or name) if metric.file else []
        except FailureError as error:
            failure = Messages().failure(error.failure)
            raise UserError("The metric {name} cannot be read. {failure}", name=name, failure=failure) from error
        values: dict[int, list[float]] = defaultdict(list)
        shared: set[int] = set()
        for clues, value in figures:
            owners = file_owners.of(clues, _nearest(folder / clues.path, by_file))
            for owner in owners:
                values[id(owner)].append(value)
            shared.update(map(id, owners) if len(owners) > 1 else ())
        for result in (result for results in by_file.values() for result in results):
            if result.reading and (own := values[id(result)]):
                forks = _fork_means(own, len(result.reading.forks))
                result.reading.metrics.append(Metric(name, fmean(own), metric.unit, forks, compared_as=name))
            if id(result) in shared:
                result.notices.append(notice("metric-shared", metric=name))


def _figures(folder: Path, by_file: _ByFile, glob: str, field: str) -> list[tuple[Clues, float]]:
    """Return the field's value in each file, for the longest end of the glob that finds any.

    A CI job seldom keeps the whole path from the folder in which the benchmarks ran.
    """
    parts = PurePath(glob).parts
    for end in _ends(parts):
        figures = []
        for file in sorted(set(folder.glob(f"**/{end}"))):
            if file.is_file() and by_file.keys().isdisjoint([file, *file.parents]):
                document = result_files.document(result_files.content(file), file)
                if (value := result_files.number(document, field, file)) is not None:
                    figures.append((Clues(file.relative_to(folder), parts, document), value))
        if figures:
            return figures
    return []


def _ends(parts: Sequence[str]) -> Iterator[str]:
    """Yield a glob without more and more of its folders, while it still names something."""
    for start in range(len(parts)):
        end = "/".join(parts[start:])
        if start == 0 or end.strip("*/"):
            yield end


def _nearest(file: Path, by_file: _ByFile) -> list[Result]:
    """Return the cases of the nearest folder above a file that has any, each of them once."""
    first_of_key: dict[object, Result] = {}
    for folder in file.parents:
        inside = (results for other, results in by_file.items() if other.is_relative_to(folder) and other.is_file())
        for result in (result for results in inside for result in results if result.reading):
            first_of_key.setdefault(result.key, result)
        if first_of_key:
            break
    return list(first_of_key.values())


def _fork_means(values: Sequence[float], forks: int) -> list[float]:
    """Return a value for each fork. No file tells its fork, so they are grouped to differ as much as they can."""
    ordered, count = sorted(values), min(forks, len(values))
    cuts = [len(values) * number // max(1, count) for number in range(count + 1)]
    return [fmean(ordered[start:end]) for start, end in pairwise(cuts)]
