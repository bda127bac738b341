"""Building the benchmarks of a Gradle project. benchwhy.gradle asks the build for their class path."""

from pathlib import Path

import msgspec

from benchwhy.builds import modules
from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module
from benchwhy.config import quantities

_SCRIPT = Path(__file__).with_name("benchwhy.gradle")
# A daemon goes on compiling and collecting after the build, on the CPUs that are about to measure.
NO_DAEMONS = ("-Dorg.gradle.daemon=false", "-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process")
# The script's task looks at the whole build while it runs.
_UNCACHED = ("configuration-cache", "unsafe.configuration-cache", "unsafe.isolated-projects", "configureondemand")


class _Answer(msgspec.Struct):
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
    folder, answer = (job.project / module.folder).resolve(), job.entry / "gradle.json"
    above = [each for each in (folder, *folder.parents) if each.is_relative_to(job.tree)]
    root = next((each for each in above if any((each / name).is_file() for name in modules.GRADLE_SETTINGS)), None)
    if root is None:
        # Gradle would look for a settings file above the cache.
        root = next(each for each in above if any((each / name).is_file() for name in modules.GRADLE_FILES))
        (root / "settings.gradle").touch()
    # Of benchmarks in several source sets, those in the plugin's own are meant.
    source = max(module.files, key=lambda file: "src/jmh/" in file.path)
    job.run(
        [
            *job.launcher("gradlew", "gradle", root),
            *("--no-daemon", "--console=plain", "--init-script", _SCRIPT),
            *NO_DAEMONS,
            *(f"-Dorg.gradle.{feature}=false" for feature in _UNCACHED),
            *job.settings.definitions("-P"),
            "benchwhyClasspath",
        ],
        cwd=root,
        env={"BENCHWHY_SOURCE": str(job.project / source.path), "BENCHWHY_ANSWER": str(answer)},
    )
    told = msgspec.json.decode(answer.read_bytes(), type=_Answer)
    job.external.volatile |= told.volatile
    for file in map(Path, told.files):
        job.external.add_file(file)
    flags = {name: quantities.words(texts) for name, texts in told.flags.items()}
    return Output([Path(entry) for entry in told.classpath], Path(told.workdir), flags)
