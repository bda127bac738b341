"""What is on a class path."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy import cache

BENCHMARK_LIST = "META-INF/BenchmarkList"
JMH_RUNNER = "org/openjdk/jmh/runner/Runner.class"
# These differ from one build of the same code to the next, and no benchmark runs them.
_STAMPS = ("META-INF/MANIFEST.MF", "META-INF/maven/", "META-INF/CompilerHints", BENCHMARK_LIST, "git.properties")


def holds(entries: Sequence[Path], *names: str) -> bool:
    """Tell whether all of the files are somewhere on the class path."""
    return set(names) <= {name for name, _ in _files(entries)}


def fingerprint(entries: Sequence[Path], prefix: str = "") -> str:
    """Return a name that is equal when the classes and resources are, whenever they were built."""
    return cache.key(
        [file for file in _files(entries) if file[0].startswith(prefix) and not file[0].startswith(_STAMPS)]
    )


def runnable_jar(candidates: Sequence[Path]) -> Path | None:
    """Return the jar that holds both the benchmarks and JMH; of several, the largest."""
    runnable = [jar for jar in candidates if holds([jar], BENCHMARK_LIST, JMH_RUNNER)]
    return max(runnable, key=lambda jar: jar.stat().st_size, default=None)


def _files(entries: Sequence[Path]) -> Iterator[tuple[str, int]]:
    for entry in entries:
        if entry.is_dir():
            files = sorted(path for path in entry.rglob("*") if path.is_file())
            yield from ((path.relative_to(entry).as_posix(), zlib.crc32(path.read_bytes())) for path in files)
        elif zipfile.is_zipfile(entry):
            with zipfile.ZipFile(entry) as jar:
                yield from sorted((file.filename, file.CRC) for file in jar.infolist() if not file.is_dir())
