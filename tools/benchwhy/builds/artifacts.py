"""Third-party artifacts with pinned checksums, fetched through Maven, Gradle or sbt, or from a mirror."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from benchwhy.builds import job
from benchwhy.builds.tools import maven, sbt
from benchwhy.config.settings import Project
from benchwhy.model.errors import MachineError
from benchwhy.system import atomic, cache, console, download, processes
from benchwhy.system.download import UnreachableError
from benchwhy.text.translation import translate

ASM_VERSION = "9.10.1"
_GRADLE_BUILD = """repositories {{ mavenCentral() }}
configurations {{ wanted }}
dependencies {{ wanted '{artifact}@jar' }}
tasks.register('fetch', Copy) {{ from configurations.wanted; into 'out' }}
"""
# It keeps to what sbt 1 and sbt 2 share.
_SBT_BUILD = """autoScalaLibrary := false
libraryDependencies += ("{}" % "{}" % "{}").intransitive()
commands += Command.command("fetch") {{ state =>
  val files = Project.extract(state).runTask(update, state)._2.allFiles
  files.foreach(each => IO.copyFile(each, file("out") / each.getName))
  state
}}
"""
SHA256 = {
    "async-profiler-4.5-linux-x64.tar.gz": "89546fbb9ee0fc5496c7edd4099b0709489bc78b0d8057ccbb4b801f6b032b62",
    "async-profiler-4.5-linux-arm64.tar.gz": "64c41d1465d60097439c50d7e924b4946f1f62b1cbd21ce5b034fad09c0d6979",
    "async-profiler-4.5-macos.zip": "46d04ef81f532a065a0b3877e488aa706afa14aa2ea14433b323db9e6fda76dc",
    "async-profiler-4.5.jar": "d0184907de67ca63363f1a6333c75eb7414fb3e13c564641304fe0fdca97363e",
    "jfr-converter-4.5.jar": "d8a5452b26adb11a2a0abf0c53799a6fd60dbccb0647efa5a734e3c46ced3df4",
    "asm-9.10.1.jar": "ed825d10ab1399c8c0cb669e688cf0c8c82629b4c8399b58352b68e92ca10fcb",
    "asm-tree-9.10.1.jar": "3dfb0d5b6a106cd40b5b250e39935fbf2f927f4477546a5369a3ac609cf0506b",
}


def resolve_with_maven(artifact: str, folder: Path, project: Path) -> Path:
    """Resolve a jar into a folder and check it. The user's Maven does so, so that its mirrors and credentials apply."""
    launcher, (group, name, version) = find_maven(project), artifact.split(":")
    if launcher is None:
        raise UnreachableError("Maven is not on PATH, and the project has no ./mvnw.")
    goal = [f"{maven.DEPENDENCY_PLUGIN}:copy", f"-Dartifact={artifact}", "-DoutputDirectory=."]
    if not processes.logged([launcher, "-B", "-q", *goal], folder / "log", cwd=folder):
        errors = job.error_lines((folder / "log").read_text(errors="replace"))
        raise UnreachableError("Maven cannot resolve {name}:\n{errors}", name=name, errors=errors)
    jar = folder / f"{name}-{version}.jar"
    path = f"{group.replace('.', '/')}/{name}"
    _check(jar, translate("Check Maven's mirror, and remove {path} from its local repository.", path=path))
    return jar


def fetch_asm(folder: Path, project: Project, mirror: str | None = None) -> list[Path]:
    """Put ASM's jars into a folder, through a build tool or from a mirror, and return them."""
    mirror, jars = mirror_of(project, mirror), []
    resolve = _resolver(project.folder)
    for name in ("asm", "asm-tree"):
        file = f"{name}-{ASM_VERSION}.jar"
        with cache.scratch() as scratch:
            try:
                jar = resolve(f"org.ow2.asm:{name}:{ASM_VERSION}", scratch, project.folder)
            except UnreachableError as error:
                if mirror is None:
                    advice = translate("Install Maven, Gradle or sbt, or name a mirror that has {file}.", file=file)
                    raise UnreachableError("Cannot get ASM. {advice} {cause}", advice=advice, cause=error) from error
                jar = download_checked(file, mirror, scratch)
            jars.append(Path(shutil.move(jar, folder)))
    return jars


def _resolver(project: Path) -> Callable[[str, Path, Path], Path]:
    """Return the way of the first build tool that there is. Without any, Maven's says what is missing."""
    if find_maven(project):
        return resolve_with_maven
    if _find_gradle(project):
        return _resolved_by_gradle
    return _resolved_by_sbt if _find_sbt(project) else resolve_with_maven


def _resolved_by_sbt(artifact: str, folder: Path, project: Path) -> Path:
    """Resolve a jar with the project's own version of sbt, which is then the only one to be downloaded."""
    _, name, version = parts = artifact.split(":")
    if (properties := project / "project/build.properties").is_file():
        atomic.write(folder / "project/build.properties", properties.read_bytes())
    (folder / "build.sbt").write_text(_SBT_BUILD.format(*parts))
    if not processes.logged([_find_sbt(project) or "", *sbt.FOREGROUND, "-batch", "fetch"], folder / "log", cwd=folder):
        errors = job.error_lines((folder / "log").read_text(errors="replace"))
        raise UnreachableError("sbt cannot resolve {artifact}:\n{errors}", artifact=artifact, errors=errors)
    jar = folder / f"out/{name}-{version}.jar"
    _check(jar, translate("Check sbt's repositories."))
    return jar


def _find_sbt(project: Path) -> str | None:
    return shutil.which("sbt") or shutil.which("sbtx", path=project)


def _resolved_by_gradle(artifact: str, folder: Path, project: Path) -> Path:
    (folder / "settings.gradle").touch()
    (folder / "build.gradle").write_text(_GRADLE_BUILD.format(artifact=artifact))
    if not processes.logged([_find_gradle(project) or "", "--no-daemon", "-q", "fetch"], folder / "log", cwd=folder):
        errors = job.error_lines((folder / "log").read_text(errors="replace"))
        raise UnreachableError("Gradle cannot resolve {artifact}:\n{errors}", artifact=artifact, errors=errors)
    [jar] = (folder / "out").iterdir()
    _check(jar, translate("Check Gradle's mirror."))
    return jar


def _find_gradle(project: Path) -> str | None:
    return shutil.which("gradle") or shutil.which("gradlew", path=project)


def find_maven(project: Path) -> str | None:
    """Return the installed Maven, or else the project's wrapper."""
    return shutil.which("mvn") or shutil.which("mvnw", path=project)


def mirror_of(project: Project, given: str | None) -> str | None:
    """Return the mirror that the flag, the variable or the setting names."""
    return given or os.environ.get("BENCHWHY_PROFILER_MIRROR") or project.settings.profiler.mirror


def download_checked(name: str, mirror: str, folder: Path) -> Path:
    """Download a file into a folder, and check it."""
    download.fetch(f"{mirror.rstrip('/')}/{name}", folder / name, console.get())
    _check(folder / name, translate("Check the mirror and any proxy."))
    return folder / name


def _check(file: Path, advice: str) -> None:
    """Refuse a file whose checksum is not the one pinned under its name."""
    actual, pinned = hashlib.sha256(file.read_bytes()).hexdigest(), SHA256[file.name]
    if actual != pinned:
        raise MachineError(
            "Checksum mismatch: {name} has the SHA-256 {actual}, not {pinned}. Nothing was installed. {advice}",
            name=file.name,
            actual=actual,
            pinned=pinned,
            advice=advice,
        )
