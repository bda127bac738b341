"""Result files that were measured elsewhere, read as the cases of one side."""

import resource
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import psutil

from benchwhy.analysis import copies, readings, summary
from benchwhy.config.settings import HarnessSettings, MetricSettings
from benchwhy.formats import recognition
from benchwhy.formats.go_text import Directions
from benchwhy.formats.patterns import Patterns
from benchwhy.formats.result import Result, UnreadableError
from benchwhy.model.errors import UserError
from benchwhy.model.notices import notice
from benchwhy.runner import folder_metrics, result_folders
from benchwhy.store import run_store
from benchwhy.system import machine, secrets

LARGEST_BYTES = 2 * 10**9
# A file is held as bytes and as text at once.
_LEAST_COPIES = 2
# The rest of the free memory is left to the kernel and to other processes.
_USABLE_PART = 0.9
_CHUNK_BYTES = 1 << 20
# An empty file of these kinds is what a run of JMH has left, where an empty log is nothing unusual.
_JMH_SUFFIXES = {".json", ".csv"}


def read(
    paths: Sequence[Path],
    settings: HarnessSettings,
    directions: Directions | None = None,
    metrics: Mapping[str, MetricSettings] | None = None,
) -> list[Result]:
    """Read files, folders of files, and runs. The forks of a case that several have on one JDK are joined."""
    by_case: dict[object, list[tuple[Result, Path]]] = defaultdict(list)
    reader = partial(_read, patterns=Patterns(settings.patterns, settings.unit), directions=directions)
    by_file: list[tuple[Path, list[Result]]] = []
    for path in map(_existing, paths):
        if result_folders.is_plain(path):
            found = _without_copies(result_folders.read(path, partial(reader, may_be_other=True)))
            folder_metrics.add(path, found, metrics or {})
            by_file += found.items()
        else:
            by_file.append((path, reader(path)))
    for file, results in by_file:
        for result in results:
            result.params = secrets.redact_params(result.params, result.benchmark)
            same = by_case[result.key, result.reading and result.reading.setup.get("java")]
            # The same forks twice would pass for twice the evidence.
            if all(result.reading != known.reading for known, _ in same):
                same.append((result, file))
    return [_joined(same) for same in by_case.values()]


def check_sizes(paths: Sequence[Path]) -> None:
    """Refuse what is missing or too large, before anything is read."""
    if (size := sum(file.stat().st_size for file in _files(paths))) > LARGEST_BYTES:
        facts = {"names": ", ".join(map(str, paths)), "size": size / 1e9, "limit": LARGEST_BYTES / 1e9}
        raise UserError("{names}: {size:.1f} GB is past the limit of {limit:g} GB. Split it.", **facts)


@contextmanager
def within_memory(paths: Sequence[Path]) -> Iterator[None]:
    """Refuse files when the work on them runs out of memory.

    Linux would kill the process without a word, so its address space is limited to the free memory meanwhile.
    """
    limits = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux":
        usable = psutil.Process().memory_info().vms + int(_USABLE_PART * max(0, machine.free_memory()))
        if limits[0] == resource.RLIM_INFINITY or usable < limits[0]:
            resource.setrlimit(resource.RLIMIT_AS, (usable, limits[1]))
    try:
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_AS, limits)
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)
        names = ", ".join(map(str, paths))
        raise UserError(
            "There is not enough memory for {names}: split the results, or allow more memory.", names=names
        ) from None


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in map(_existing, paths):
        yield from result_folders.candidates(path) if result_folders.is_plain(path) else [path]


def _existing(path: Path) -> Path:
    if not path.exists():
        raise UserError("{path} does not exist.", path=path)
    return path


def _without_copies(by_file: Mapping[Path, Sequence[Result]]) -> dict[Path, list[Result]]:
    """Return each file's results without those that another file tells better. Only a log tells of a failure."""
    repeated = copies.among(result for results in by_file.values() for result in results)
    for copy, original in repeated:
        original.failure = original.failure or copy.failure
    dropped = {id(copy) for copy, _ in repeated}
    return {file: [result for result in results if id(result) not in dropped] for file, results in by_file.items()}


def _read(file: Path, patterns: Patterns, directions: Directions | None, *, may_be_other: bool = False) -> list[Result]:
    """Return a file's results. One that `may_be_other` has none if it is in no known format."""
    try:
        with within_memory([file]):
            results = recognition.read(text := _text(file), [patterns], directions)
    except UnreadableError as error:
        raise UserError("{file}, {error}", file=file, error=error) from error
    is_empty = not text[:1000].strip()
    if may_be_other and results is None and not (is_empty and file.suffix in _JMH_SUFFIXES):
        return []
    if is_empty:
        raise UserError("{file} is empty. JMH leaves it so when a run ends early.", file=file)
    if results is None:
        begins = text[:1000].strip().splitlines()[0][:40]
        raise UserError(
            "{file} is not JMH's JSON, CSV or text, Go's text, Google Benchmark's JSON, BENCH lines, or Mesos's lines. "
            "It begins, at line 1, with {begins!r}. "
            "For another kind of log, set patterns under [harness] in benchwhy.toml.",
            file=file,
            begins=begins,
        )
    if not results:
        raise UserError("{file} has no results. JMH writes none when every benchmark fails.", file=file)
    return results


def _text(file: Path) -> str:
    if file.is_dir():
        return msgspec.json.encode(summary.in_english(summary.summarise(run_store.load(file)))).decode()
    if _LEAST_COPIES * file.stat().st_size > machine.free_memory():
        raise MemoryError
    with file.open("rb") as stream:
        data: bytes | bytearray = stream.read() if file.is_file() else bytearray()
        # A pipe has no size to check.
        while len(data) <= LARGEST_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
            data += chunk
    if len(data) > LARGEST_BYTES:
        raise UserError("{file} is past the limit of {limit:g} GB. Split it.", file=file, limit=LARGEST_BYTES / 1e9)
    return data.decode("utf-8-sig", errors="replace")


def _joined(same: Sequence[tuple[Result, Path]]) -> Result:
    (whole, first_file), *others = same
    for result, file in others:
        if whole.reading is None or result.reading is None:
            whole = replace(whole, reading=whole.reading or result.reading)
        elif whole.reading.setup == result.reading.setup and (both := readings.joined(whole.reading, result.reading)):
            whole = replace(whole, reading=both)
        else:
            raise UserError(
                "{first_file} and {file} both have {benchmark}, measured in different ways or with no forks to "
                "put together. To compare them, use `diff`.",
                first_file=first_file,
                file=file,
                benchmark=whole.benchmark,
            )
        whole.failure = whole.failure or result.failure
        whole.aborted = result.aborted if whole.aborted is None else whole.aborted
    if len({file for _, file in same}) > 1:
        whole.notices = [*whole.notices, notice("joined")]
    return whole
