"""The changed files that a benchmark may read as data. Sources, manuals and build files count if code names them."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from pathlib import Path, PurePosixPath

from benchwhy.changes import documents, folders

LARGEST_CONFIGURATION = 100_000
_MANUAL_OR_HIDDEN = re.compile(r"(^|/)(\.[^/]+|docs?)(/|$)")
_COMPILED = re.compile(r"\.(java|kts?|scala|groovy|go|c|cc|cpp|cxx|h|hh|hpp|rs|proto|class)$")
_BUILD_FILE = re.compile(
    r"pom\.xml$|\.(gradle|sbt)$|(^|/)(benchwhy\.toml|gradle\.properties|gradlew|mvnw|project/build\.properties)$"
    r"|(^|/)(gradle|build/(tmp|reports))/"
)
_ALWAYS_DATA = re.compile(r"\.(so(\.\d+)*|dylib|jnilib)$|(^|/)testdata/")
_SCRIPT = re.compile(r"\.(sh|bash|py|rb|pl|js|ts|lua)$|^(Makefile|benchwhy\.toml)$")
_LITERAL = re.compile(rb'"([^"\n]{2,200})"|^//go:embed (.*)', re.MULTILINE)
_WORD = re.compile(rb"[\w./*-]{2,200}")
_WORD_OR_CLASS = re.compile(rb"[\w./*-][\w./*$-]{1,199}")
_BENCHMARK = re.compile(rb"@Benchmark|func Benchmark|BENCHMARK")
# A string with more words than this is a sentence, and its later words are not paths.
_MOST_WORDS = 3
_LISTING = re.compile(
    rb"Files\.(walk|list|find|newDirectoryStream)|listFiles|ReadDir|filepath\.(Walk|Glob)|_iterator|go:embed"
)


def among(changed: Set[str], folder: Path, arguments: Iterable[str], *, are_compiled: bool = True) -> set[str]:
    """Return the changed paths that may be data. `arguments` are the benchmarks' parameters and flags.

    Unless the benchmarks `are_compiled`, their sources and build files may be read when they run, as a script is.
    """
    unlikely = {path for path in changed if not _is_likely_data(path, are_compiled=are_compiled)}
    # An added or removed folder counts by its files.
    unlikely |= {str(parent) for path in changed for parent in PurePosixPath(path).parents} & changed
    return set(changed - unlikely) | _mentioned(unlikely, folder, arguments, are_compiled=are_compiled)


def _mentioned(paths: Set[str], folder: Path, arguments: Iterable[str], *, are_compiled: bool = True) -> set[str]:
    """Return the paths that code or arguments name, or all of them if a benchmark lists folders."""
    if not paths:
        return set()
    texts = {os.fsencode(argument) for argument in arguments}
    # Arguments, and the strings of code that lists folders, may name any one folder on a file's path.
    listed = set(texts)
    for name, source in _sources(folder, with_scripts=not are_compiled):
        found = _strings(name, source)
        texts.update(found)
        if _LISTING.search(source):
            if _BENCHMARK.search(source):
                return set(paths)
            listed.update(found)
    named = _names(texts)
    on_path = _names(listed)
    return {path for path in paths if named.intersection(_ways_to_name(path)) or on_path.intersection(path.split("/"))}


def among_traced(changed: Set[str], folder: Path, arguments: Collection[str]) -> set[str]:
    """Return the changed files that are worth a trace to see who reads them: all that may be data or configuration."""
    files = changed - {str(parent) for path in changed for parent in PurePosixPath(path).parents}
    manuals = set(filter(documents.is_document, files))
    others = {path for path in files - manuals if not (is_source(path) or _BUILD_FILE.search(path))}
    referrers = _referrers(manuals, folder)
    read = among(files - others, folder, arguments)
    namers = set().union(*referrers.values())
    opened = {path for path in namers if "/resources/" in path} | _mentioned(namers, folder, arguments)
    return others | read | {path for path in manuals if not opened.isdisjoint(referrers[path])}


def is_source(path: str) -> bool:
    """Tell whether a file is one that a compiler reads or writes."""
    return _COMPILED.search(path) is not None


def words_in(text: bytes) -> set[str]:
    """Return the words of a configuration file that may be paths or classes. A large or binary file has none."""
    is_configuration = len(text) <= LARGEST_CONFIGURATION and b"\0" not in text
    words = (*_WORD.findall(text), *(_WORD_OR_CLASS.findall(text) if b"$" in text else ())) if is_configuration else ()
    return set(map(os.fsdecode, words))


def _referrers(paths: Set[str], folder: Path) -> dict[str, set[str]]:
    """Return, for each of some documents, the files that name it, or that name a document which leads to it."""
    namers = defaultdict(set)
    for path, entry in folders.files(folder) if paths else ():
        is_text = not (is_source(path) or _BUILD_FILE.search(path) or path.startswith("."))
        if is_text and entry.is_file() and entry.stat().st_size <= LARGEST_CONFIGURATION:
            for word in words_in(Path(entry).read_bytes()):
                namers[word.rpartition("/")[2].rstrip(".")].add(path)
    referrers: dict[str, set[str]] = {path: set() for path in paths}
    for path in paths:
        unread = [path]
        while unread:
            new = namers[PurePosixPath(unread.pop()).name] - referrers[path]
            referrers[path] |= new
            unread += filter(documents.is_document, new)
    return referrers


def _is_likely_data(path: str, *, are_compiled: bool) -> bool:
    """Tell whether a file counts as data even if no code names it."""
    if _ALWAYS_DATA.search(path):
        return True
    if are_compiled:
        is_for_build = _COMPILED.search(path) or _BUILD_FILE.search(path)
        return not (is_for_build or documents.is_document(path) or _MANUAL_OR_HIDDEN.search(path))
    is_program = _SCRIPT.search(path) or _COMPILED.search(path)
    return bool(is_program) or not documents.is_document(path)


def _strings(name: str, source: bytes) -> list[bytes]:
    """Return the texts of a source file that may be paths. A script needs no quotes around one."""
    if _SCRIPT.search(name):
        return _WORD.findall(source)
    return [b"".join(groups) for groups in _LITERAL.findall(source)]


def _names(texts: Iterable[bytes]) -> set[str]:
    """Return the paths that some texts may be, and the names or endings of those that are files."""
    words = {os.fsdecode(word) for text in texts for word in _WORD.findall(text)[:_MOST_WORDS]}
    paths = {re.sub(r"^(\.\./|\./|/)+|[/*]+$", "", word) for word in words}
    return paths | {name for word in words if "." in (name := word.rpartition("/")[2].rpartition("*")[2])}


def _sources(folder: Path, *, with_scripts: bool) -> Iterator[tuple[str, bytes]]:
    for parent, children, names in os.walk(folder):
        children[:] = [name for name in children if not name.startswith(".") and name != "jmh_generated"]
        for name in names:
            is_code = is_source(name) and not name.endswith((".class", ".kts"))
            if (is_code or (with_scripts and _SCRIPT.search(name))) and (file := Path(parent, name)).is_file():
                yield name, file.read_bytes()


def _ways_to_name(path: str) -> Iterator[str]:
    """Yield a file's name and ending, its top folder, and every run of two or more of its folders."""
    file = PurePosixPath(path)
    yield from filter(None, (file.name, file.suffix, file.parts[0]))
    for start in range(len(file.parts)):
        yield from ("/".join(file.parts[start:end]) for end in range(start + 2, len(file.parts) + 1))
