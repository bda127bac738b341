"""Where async-profiler and ASM come from, and the checksums that they must have."""

import hashlib
import platform
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from benchwhy import cache, processes
from benchwhy.build import job, maven
from benchwhy.errors import UserError
from benchwhy.profiler import download
from benchwhy.profiler.download import UnreachableError
from benchwhy.progress import Progress

VERSION = "4.5"
ASM_VERSION = "9.9"
LIBRARY = "libasyncProfiler.so"
CONVERTER = "jfr-converter.jar"
RELEASE_URL = f"https://github.com/async-profiler/async-profiler/releases/download/v{VERSION}"

SHA256 = {
    "async-profiler-4.5-linux-x64.tar.gz": "89546fbb9ee0fc5496c7edd4099b0709489bc78b0d8057ccbb4b801f6b032b62",
    "async-profiler-4.5-linux-arm64.tar.gz": "64c41d1465d60097439c50d7e924b4946f1f62b1cbd21ce5b034fad09c0d6979",
    "async-profiler-4.5-macos.zip": "46d04ef81f532a065a0b3877e488aa706afa14aa2ea14433b323db9e6fda76dc",
    "async-profiler-4.5.jar": "d0184907de67ca63363f1a6333c75eb7414fb3e13c564641304fe0fdca97363e",
    "jfr-converter-4.5.jar": "d8a5452b26adb11a2a0abf0c53799a6fd60dbccb0647efa5a734e3c46ced3df4",
    "asm-9.9.jar": "03d99a74ad1ee5c71334ef67437f4ef4fe3488caa7c96d8645abc73c8e2017d4",
    "asm-tree-9.9.jar": "42178f3775c9c63f9e5e1446747d29b4eca4d91bd6e75e5c43cfa372a47d38c6",
}
# The release's jfrconv is a script with the jar appended, which `java -jar` runs as it is.
_WANTED = {"lib/libasyncProfiler.so": LIBRARY, "lib/libasyncProfiler.dylib": LIBRARY, "bin/jfrconv": CONVERTER}


def platform_name() -> str:
    """Return the makers' name for this system."""
    system, processor = platform.system(), platform.machine()
    names = {("Linux", "x86_64"): "linux-x64", ("Linux", "aarch64"): "linux-arm64", ("Darwin", processor): "macos"}
    if (system, processor) not in names:
        raise UserError(
            f"async-profiler has no build for {system} on {processor}. Build it, and set ASYNC_PROFILER_HOME."
        )
    return names[system, processor]


def archive_name() -> str:
    """Return the name of the release's archive for this system."""
    return f"async-profiler-{VERSION}-{platform_name()}.{'zip' if platform_name() == 'macos' else 'tar.gz'}"


def from_release(folder: Path, mirror: str | None, progress: Progress) -> None:
    """Download the release's archive."""
    with cache.scratch() as scratch:
        archive = scratch / archive_name()
        download.fetch(f"{(mirror or RELEASE_URL).rstrip('/')}/{archive.name}", archive, progress.console)
        check(archive, "Check the mirror and any proxy.")
        for name, data in _members(archive):
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts:
                raise UserError(f"{archive.name} has an entry outside its own folder: {name}. Nothing was installed.")
            if wanted := _WANTED.get("/".join(path.parts[1:])):
                (folder / wanted).write_bytes(data)


def from_maven(folder: Path, project: Path) -> None:
    """Take the library and the converter from the makers' jars."""
    with cache.scratch() as scratch:
        with zipfile.ZipFile(resolved(f"tools.profiler:async-profiler:{VERSION}", scratch, project)) as jar:
            (folder / LIBRARY).write_bytes(jar.read(f"{platform_name()}/{LIBRARY}"))
        resolved(f"tools.profiler:jfr-converter:{VERSION}", scratch, project).rename(folder / CONVERTER)


def resolved(artifact: str, folder: Path, project: Path) -> Path:
    """Have the user's Maven put a jar into a folder, so that its mirrors and credentials apply, and check it."""
    launcher, (group, name, version) = find_maven(project), artifact.split(":")
    if launcher is None:
        raise UnreachableError("Maven is not on PATH, and the project has no ./mvnw.")
    goal = [f"{maven.DEPENDENCY_PLUGIN}:copy", f"-Dartifact={artifact}", "-DoutputDirectory=."]
    if not processes.logged([launcher, "-B", "-q", *goal], folder / "log", cwd=folder):
        said = job.error_lines((folder / "log").read_text(errors="replace"))
        raise UnreachableError(f"Maven cannot resolve {name}:\n{said}")
    jar = folder / f"{name}-{version}.jar"
    check(jar, f"Check Maven's mirror, and remove {group.replace('.', '/')}/{name} from its local repository.")
    return jar


def find_maven(project: Path) -> str | None:
    """Return the installed Maven, or else the project's wrapper."""
    return shutil.which("mvn") or shutil.which("mvnw", path=project)


def check(file: Path, advice: str) -> None:
    """Refuse a file that is not the one pinned under its name."""
    found = hashlib.sha256(file.read_bytes()).hexdigest()
    if found != SHA256[file.name]:
        raise UserError(
            f"Checksum mismatch: {file.name} has the SHA-256 {found}, not {SHA256[file.name]}. "
            f"Nothing was installed. {advice}"
        )


def _members(archive: Path) -> Iterator[tuple[str, bytes]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            yield from ((name, zipped.read(name)) for name in zipped.namelist())
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                file = tar.extractfile(member) if member.isfile() else None
                yield member.name, file.read() if file else b""
