"""The jar of one of benchwhy's Java agents, with ASM inside it."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchwhy.builds import artifacts
from benchwhy.config.settings import Project
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

# The application may bring its own ASM. A name of the same length can replace ours inside the class files.
_ASM_PACKAGE, _SHADED_PACKAGE = "org/objectweb/asm", "dev/benchwhy/asm9"
_JAR = "benchwhy-agent.jar"
_MANIFEST = {"Manifest-Version": "1.0", "Can-Retransform-Classes": "true"}


def obtain(
    name: str, sources: Sequence[Path], main_class: str, project: Project, jdk: Jdk, *, is_on_boot_path: bool = True
) -> Path:
    """Return an agent's jar, which is made on first use. On the boot class path, every loader sees its classes."""
    manifest = {"Premain-Class": main_class} | ({"Boot-Class-Path": _JAR} if is_on_boot_path else {})

    def make_in(folder: Path) -> None:
        make(folder / _JAR, name, sources, manifest, project, jdk)

    key = cache.fingerprint(list(map(Path.read_bytes, sources)), artifacts.ASM_VERSION, _JAR)
    return cache.get_or_make(cache.folder("agent") / key, make_in) / _JAR


def make(
    jar: Path,
    name: str,
    sources: Sequence[Path],
    manifest: Mapping[str, str],
    project: Project,
    jdk: Jdk,
    mirror: str | None = None,
) -> None:
    """Compile an agent's sources into a jar, which runs on any JDK from 8. `name` is for errors."""
    with cache.scratch() as classes, cache.scratch() as jars:
        for library in artifacts.fetch_asm(jars, project, mirror):
            _unpack_shaded(library, classes)
        jdk.compile_tool(name, sources, str(classes), classes)
        with zipfile.ZipFile(jar, "w") as archive:
            attributes = {**_MANIFEST, **manifest}.items()
            archive.writestr("META-INF/MANIFEST.MF", "".join(f"{key}: {value}\n" for key, value in attributes))
            for file in sorted(classes.rglob("*.class")):
                archive.write(file, file.relative_to(classes))


def _unpack_shaded(jar: Path, classes: Path) -> None:
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            if name.startswith(_ASM_PACKAGE) and name.endswith(".class"):
                target = classes / name.replace(_ASM_PACKAGE, _SHADED_PACKAGE)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(archive.read(name).replace(_ASM_PACKAGE.encode(), _SHADED_PACKAGE.encode()))
