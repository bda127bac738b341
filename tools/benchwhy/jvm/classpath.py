"""The contents of class paths."""

import glob
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from benchwhy.system import cache

BENCHMARK_LIST = "META-INF/BenchmarkList"
COMPILER_HINTS = "META-INF/CompilerHints"
SOURCE_ENDINGS = (".java", ".kt", ".scala", ".groovy")
MANIFEST = "META-INF/MANIFEST.MF"
JMH_RUNNER = "org/openjdk/jmh/runner/Runner.class"
# These differ from one build of the same code to the next, and no benchmark runs them.
BUILD_METADATA = (MANIFEST, "META-INF/maven/", COMPILER_HINTS, BENCHMARK_LIST, "git.properties")


def holds(entries: Sequence[Path], *wanted: str) -> bool:
    """Tell whether all of the files are somewhere on the class path."""
    return set(wanted) <= names(entries)


def names(entries: Sequence[Path]) -> set[str]:
    """Return the names of the classes and resources."""
    return {name for name, _ in _files(entries)}


def checksums(entries: Sequence[Path]) -> dict[str, int]:
    """Return the checksum of the file that the JVM would find under each name."""
    return dict(reversed(list(_files(entries))))


def all_checksums(entries: Sequence[Path]) -> dict[str, list[int]]:
    """Return the checksum of every file of each name, in the JVM's order."""
    found: dict[str, list[int]] = {}
    for name, checksum in _files(entries):
        found.setdefault(name, []).append(checksum)
    return found


def contents(entries: Sequence[Path], wanted: Set[str]) -> dict[str, list[bytes]]:
    """Return every file of some names, in the JVM's order."""
    found: dict[str, list[bytes]] = {name: [] for name in wanted}
    for entry in entries if wanted else ():
        if entry.is_dir():
            for name in (name for name in wanted if (entry / name).is_file()):
                found[name].append((entry / name).read_bytes())
        elif zipfile.is_zipfile(entry):
            with zipfile.ZipFile(entry) as jar:
                for name in wanted & set(jar.namelist()):
                    found[name].append(jar.read(name))
    return found


def benchmark_lists(entries: Sequence[Path]) -> list[bytes]:
    """Return each of JMH's lists that names any benchmark."""
    return [listed for listed in contents(entries, {BENCHMARK_LIST})[BENCHMARK_LIST] if listed.strip()]


def class_versions(entries: Sequence[Path], ending: str = ".class") -> set[tuple[int, bool]]:
    """Return the JDKs for which some classes were compiled, each with whether that was with preview features."""
    headers = set()
    for entry in entries:
        if entry.is_dir():
            files = (file for file in entry.rglob(f"*{ending}") if _is_unversioned(file.relative_to(entry).as_posix()))
            headers |= {file.read_bytes()[:8] for file in files if file.is_file()}
        elif zipfile.is_zipfile(entry):
            with zipfile.ZipFile(entry) as jar:
                wanted = (name for name in jar.namelist() if name.endswith(ending) and _is_unversioned(name))
                headers |= {jar.open(name).read(8) for name in wanted}
    classes = (header for header in headers if header.startswith(b"\xca\xfe\xba\xbe"))
    return {(int.from_bytes(header[6:]) - 44, header[4:6] == b"\xff\xff") for header in classes}


def _is_unversioned(name: str) -> bool:
    return not name.startswith("META-INF/") and name != "module-info.class"


def fingerprint(entries: Sequence[Path], prefix: str = "") -> str:
    """Return a name that is equal when the classes and resources are, whenever they were built."""
    ignored = () if prefix else BUILD_METADATA
    return cache.fingerprint(
        [file for file in _files(entries) if file[0].startswith(prefix) and not file[0].startswith(ignored)]
    )


def matching(folder: Path, pattern: str) -> list[Path]:
    """Return what a path or a glob names. As for java, a last part of * means the jars in a folder."""
    exact = folder / Path(pattern).expanduser()
    if exact.exists():
        return [exact.resolve()]
    jars = f"{pattern}.jar" if exact.name == "*" else pattern
    return [(folder / name).resolve() for name in sorted(glob.glob(jars, root_dir=folder, recursive=True))]  # noqa: PTH207


def expanded(entries: Sequence[Path]) -> list[Path]:
    """Add what each jar's manifest puts on the class path, in the JVM's order."""
    ordered: dict[Path, None] = {}
    pending = list(entries)
    while pending:
        if (entry := pending.pop(0)) not in ordered:
            ordered[entry] = None
            pending[:0] = _manifest_classpath(entry)
    return list(ordered)


def _manifest_classpath(entry: Path) -> list[Path]:
    with suppress(KeyError, IsADirectoryError, zipfile.BadZipFile), zipfile.ZipFile(entry) as jar:
        manifest = re.sub(rb"\r?\n ", b"", jar.read(MANIFEST)).decode(errors="replace")
        urls = " ".join(re.findall(r"^Class-Path: (.*)", manifest, re.MULTILINE)).split()
        paths = (Path(os.path.normpath(entry.parent / unquote(urlsplit(url).path))) for url in urls)
        return list(filter(Path.exists, paths))
    return []


def runnable_jar(candidates: Sequence[Path]) -> Path | None:
    """Return the jar that holds the benchmarks and brings JMH; of several, the largest."""
    runnable = [jar for jar in candidates if holds([jar], BENCHMARK_LIST) and holds(expanded([jar]), JMH_RUNNER)]
    return max(runnable, key=lambda jar: jar.stat().st_size, default=None)


def _files(entries: Sequence[Path]) -> Iterator[tuple[str, int]]:
    for entry in entries:
        if entry.is_dir():
            files = sorted(path for path in entry.rglob("*") if path.is_file())
            yield from ((path.relative_to(entry).as_posix(), zlib.crc32(path.read_bytes())) for path in files)
        elif zipfile.is_zipfile(entry):
            with zipfile.ZipFile(entry) as jar:
                yield from sorted((file.filename, file.CRC) for file in jar.infolist() if not file.is_dir())
