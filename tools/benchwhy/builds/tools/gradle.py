"""Building the benchmarks of a Gradle project. benchwhy.gradle asks the build for their class path."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchwhy.builds import named_jars
from benchwhy.builds.gradle import scripts, toolchains
from benchwhy.builds.gradle.answers import Answer
from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module
from benchwhy.builds.progress import Pace
from benchwhy.builds.reuse import gradle_tasks
from benchwhy.builds.reuse.gradle_tasks import TaskReuse
from benchwhy.builds.tools.interface import BuildTool
from benchwhy.model.errors import FailureError
from benchwhy.system import cache, console, jdk

_BUILD_FILES = scripts.PROJECT_FILES + scripts.SETTINGS_FILES
# A script may use the functions of those before it.
_INIT_SCRIPTS = ("task_cache", "tasks", "skipped_tasks", "jmh_settings", "shipped_jars", "benchwhy")
# A daemon goes on compiling and collecting after the build, on the CPUs that are about to measure.
NO_DAEMONS = ("-Dorg.gradle.daemon=false", "-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process")
# Features that must be off, since the script's task looks at the whole build while it runs.
_DISABLED = (
    "configuration-cache",
    "unsafe.configuration-cache",
    "isolated-projects",
    "unsafe.isolated-projects",
    "configureondemand",
)
_REFUSES_CACHE = re.compile(rb"^\s*org\.gradle\.caching\s*[=:]\s*false", re.MULTILINE)
_TASK_LINE = re.compile(r"^> Task (\S+)( FROM-CACHE)?", re.MULTILINE)
_TOTAL_LINE = re.compile(r"^benchwhy: (\d+) tasks", re.MULTILINE)


class _Progress:
    """Follows the tasks in Gradle's output. Those of buildSrc come before the total is known."""

    def __init__(self) -> None:
        self.from_cache: set[str] = set()
        self._started: dict[str, None] = {}
        self._total = 0
        self._pace = Pace()

    def watch(self, output: str) -> None:
        self.from_cache.update(task for task, cached in _TASK_LINE.findall(output) if cached)
        if total := _TOTAL_LINE.search(output):
            self._total = int(total[1])
            output = output[total.end() :]
        if self._total:
            self._started.update((task, None) for task, _ in _TASK_LINE.findall(output))
        if self._pace.is_due(number := min(len(self._started), self._total)):
            name = next(reversed(self._started))
            console.say("  Task {number} of {total}: {name}", number=number, total=self._total, name=name)


def reads_maven_repository(tree: Path) -> bool:
    """Tell whether any of a tree's Gradle scripts names Maven's local repository."""
    return any(b"mavenLocal" in file.read_bytes() for file in tree.rglob("?*.gradle*") if file.is_file())


def build(job: Job, modules: Sequence[Module]) -> list[Output]:
    """Build the source sets that hold the benchmarks."""
    by_root = job.by_root(modules, scripts.root_of)
    reuse = TaskReuse(job)
    return [output for root, members in by_root.items() for output in _build(job, root, members, reuse)]


def _build(job: Job, root: Path, modules: Sequence[Module], reuse: TaskReuse) -> list[Output]:
    progress = _Progress()
    try:
        answers = _run(job, root, modules, progress)
    except FailureError:
        reuse.check_failure(progress.from_cache)
        raise
    outputs = [answer.output(job.tree) for answer in answers]
    reuse.check_outputs(progress.from_cache, {entry for output in outputs for entry in output.classpath})
    for answer in answers:
        job.external.volatile |= answer.volatile
        for file in map(Path, answer.files):
            job.external.add_file(file)
    return outputs


def _run(job: Job, root: Path, modules: Sequence[Module], progress: _Progress) -> list[Answer]:
    if not any((root / name).is_file() for name in scripts.SETTINGS_FILES):
        # Gradle would look for a settings file above the cache.
        (root / "settings.gradle").touch()
    request = [
        {
            "name": each.folder,
            "folder": str(job.folder_of(each)),
            "files": [str(job.project / file.path) for file in each.files],
            "jars": named_jars.of(job, each),
            "launchers": job.settings.launchers,
        }
        for each in modules
    ]
    with cache.scratch() as scratch:
        (scratch / "modules.json").write_bytes(msgspec.json.encode(request))
        env = {"BENCHWHY_EXCHANGE": str(scratch), "BENCHWHY_TASK_CACHE": str(job.entry / gradle_tasks.FOLDER)}
        argv = [job.launcher("gradlew", "gradle", root), *_options(job, root, modules), ":benchwhyClasspath"]
        job.run(argv, cwd=root, env=env, watch=progress.watch)
        return msgspec.json.decode((scratch / "answer.json").read_bytes(), type=list[Answer])


def _options(job: Job, root: Path, modules: Sequence[Module]) -> list[str]:
    # A build may be set to fail on deprecations, and no script avoids those of every version.
    options = ["--no-daemon", "--console=plain", "--warning-mode=summary", *NO_DAEMONS, _cache_option(root)]
    options += [f"-Dorg.gradle.{feature}=false" for feature in _DISABLED]
    for name in _INIT_SCRIPTS:
        options += ["--init-script", str(Path(scripts.__file__).with_name(f"{name}.gradle"))]
    for other in scripts.needed_builds(root, [job.folder_of(module) for module in modules], job.tree):
        options += ["--include-build", str(other)]
    homes = (each.home for each in jdk.installed())
    return [
        *options,
        *job.settings.definitions("-P"),
        *toolchains.options(root, job.settings.properties_as_text(), homes),
    ]


def _cache_option(root: Path) -> str:
    """Switch Gradle's build cache on, unless the project says that its tasks cannot use one."""
    properties = root / "gradle.properties"
    refuses = properties.is_file() and _REFUSES_CACHE.search(properties.read_bytes())
    return "--no-build-cache" if refuses else "--build-cache"


TOOL = BuildTool(
    "gradle",
    _BUILD_FILES,
    {"build": scripts.PROJECT_FILES, ".gradle": _BUILD_FILES},
    build,
    scripts.declared_java,
    scripts.wrapper_java,
    download_folders=(".gradle/caches/modules-2", ".gradle/wrapper"),
    module_lists=scripts.SETTINGS_FILES,
    version_files=("gradle/libs.versions.toml",),
    priority=1,
)
