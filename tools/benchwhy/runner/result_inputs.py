"""Result files that were measured elsewhere, read as the cases of one side."""

import resource
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import psutil

from benchwhy.analysis import readings, summary
from benchwhy.config.settings import HarnessSettings
from benchwhy.formats import recognition
from benchwhy.formats.go_text import Directions
from benchwhy.formats.patterns import Patterns
from benchwhy.formats.result import Result, UnreadableError
from benchwhy.model.errors import UserError
from benchwhy.model.notices import notice
from benchwhy.store import run_store
from benchwhy.system import machine, secrets

LARGEST_BYTES = 2 * 10**9
# A file is held as bytes and as text at once.
_LEAST_COPIES = 2
# The rest of the free memory is left to the kernel and to other processes.
_USABLE_PART = 0.9
_CHUNK_BYTES = 1 << 20


def read(paths: Sequence[Path], settings: HarnessSettings, directions: Directions | None = None) -> list[Result]:
    """Read files, folders of files, and runs. The forks of a case that several have on one JDK are joined."""
    by_case: dict[object, list[tuple[Result, Path]]] = defaultdict(list)
    for file in list(_files(paths)):
        with within_memory([file]):
            results = _read(file, Patterns(settings.patterns, settings.unit), directions)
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
    for path in paths:
        if not path.exists():
            raise UserError("{path} does not exist.", path=path)
        if not path.is_dir() or run_store.is_run(path):
            yield path
        elif inner := sorted(
            inner_path for inner_path in path.glob("[!.]*") if inner_path.is_file() or run_store.is_run(inner_path)
        ):
            yield from inner
        else:
            raise UserError("The folder {path} has no result files.", path=path)


def _read(file: Path, patterns: Patterns, directions: Directions | None) -> list[Result]:
    try:
        results = recognition.read(text := _text(file), [patterns], directions)
    except UnreadableError as error:
        raise UserError("{file}, {error}", file=file, error=error) from error
    if not text[:1000].strip():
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
