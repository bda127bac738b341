"""Building the benchmarks of a Gradle project. benchwhy.gradle asks the build for their class path."""

from pathlib import Path

import msgspec

from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module
from benchwhy.builds.tools.interface import BuildTool
from benchwhy.config import quantities

_SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
_PROJECT_FILES = ("build.gradle", "build.gradle.kts")
_BUILD_FILES = _PROJECT_FILES + _SETTINGS_FILES
_INIT_SCRIPT = Path(__file__).with_name("benchwhy.gradle")
# A daemon goes on compiling and collecting after the build, on the CPUs that are about to measure.
NO_DAEMONS = ("-Dorg.gradle.daemon=false", "-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process")
# Features that must be off, since the script's task looks at the whole build while it runs.
_DISABLED = ("configuration-cache", "unsafe.configuration-cache", "unsafe.isolated-projects", "configureondemand")


class _ScriptResult(msgspec.Struct):
    classpath: list[str]
    workdir: str
    flags: dict[str, list[str]]
    volatile: bool
    files: list[str]


def reads_maven_repository(tree: Path) -> bool:
    """Tell whether any of a tree's Gradle scripts names Maven's local repository."""
    return any(b"mavenLocal" in file.read_bytes() for file in tree.rglob("?*.gradle*") if file.is_file())


def build(job: Job, module: Module) -> Output:
    """Build the source set that holds the benchmarks."""
    folders = job.folders_upward((job.project / module.folder).resolve())
    root = next((folder for folder in folders if any((folder / name).is_file() for name in _SETTINGS_FILES)), None)
    if root is None:
        # Gradle would look for a settings file above the cache.
        root = next(folder for folder in folders if any((folder / name).is_file() for name in _BUILD_FILES))
        (root / "settings.gradle").touch()
    # If several source sets have benchmarks, the JMH plugin's is preferred.
    source = max(module.files, key=lambda file: "src/jmh/" in file.path)
    result_file = job.entry / "gradle.json"
    env = {"BENCHWHY_SOURCE": str(job.project / source.path), "BENCHWHY_ANSWER": str(result_file)}
    gradle = [job.launcher("gradlew", "gradle", root), "--no-daemon", "--console=plain", "--init-script", _INIT_SCRIPT]
    options = [*NO_DAEMONS, *(f"-Dorg.gradle.{feature}=false" for feature in _DISABLED)]
    job.run([*gradle, *options, *job.settings.definitions("-P"), "benchwhyClasspath"], cwd=root, env=env)
    result = msgspec.json.decode(result_file.read_bytes(), type=_ScriptResult)
    job.external.volatile |= result.volatile
    for file in map(Path, result.files):
        job.external.add_file(file)
    flags = {name: quantities.jvm_flags(texts) for name, texts in result.flags.items()}
    return Output([Path(entry) for entry in result.classpath], Path(result.workdir), flags)


TOOL = BuildTool(
    "gradle",
    _BUILD_FILES,
    {"build": _PROJECT_FILES, ".gradle": _BUILD_FILES},
    build,
    module_lists=_SETTINGS_FILES,
    version_files=("gradle/libs.versions.toml",),
)
