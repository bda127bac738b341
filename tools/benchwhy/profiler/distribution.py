"""Taking async-profiler out of its release, or out of its jars."""

import platform
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from benchwhy.builds import artifacts
from benchwhy.model.errors import UserError
from benchwhy.system import cache

VERSION = "4.5"
LIBRARY = "libasyncProfiler.so"
CONVERTER = "jfr-converter.jar"
RELEASE_URL = f"https://github.com/async-profiler/async-profiler/releases/download/v{VERSION}"

# The release's jfrconv is a script with the jar appended, which `java -jar` runs as it is.
_WANTED = {"lib/libasyncProfiler.so": LIBRARY, "lib/libasyncProfiler.dylib": LIBRARY, "bin/jfrconv": CONVERTER}


def platform_name() -> str:
    """Return the makers' name for this system."""
    system, processor = platform.system(), platform.machine()
    names = {("Linux", "x86_64"): "linux-x64", ("Linux", "aarch64"): "linux-arm64", ("Darwin", processor): "macos"}
    if (system, processor) not in names:
        raise UserError(
            "async-profiler has no build for {system} on {processor}. Build it, and set ASYNC_PROFILER_HOME.",
            system=system,
            processor=processor,
        )
    return names[system, processor]


def archive_name() -> str:
    """Return the name of the release's archive for this system."""
    return f"async-profiler-{VERSION}-{platform_name()}.{'zip' if platform_name() == 'macos' else 'tar.gz'}"


def from_release(folder: Path, mirror: str | None) -> None:
    """Take the library and the converter from the release's archive. No name in the archive becomes a path."""
    with cache.scratch() as scratch:
        archive = artifacts.download_checked(archive_name(), mirror or RELEASE_URL, scratch)
        for name, data in _members(archive):
            if wanted := _WANTED.get("/".join(PurePosixPath(name).parts[1:])):
                (folder / wanted).write_bytes(data)


def from_maven(folder: Path, project: Path) -> None:
    """Take the library and the converter from the makers' jars."""
    with cache.scratch() as scratch:
        with zipfile.ZipFile(
            artifacts.resolve_with_maven(f"tools.profiler:async-profiler:{VERSION}", scratch, project)
        ) as jar:
            (folder / LIBRARY).write_bytes(jar.read(f"{platform_name()}/{LIBRARY}"))
        artifacts.resolve_with_maven(f"tools.profiler:jfr-converter:{VERSION}", scratch, project).rename(
            folder / CONVERTER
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
