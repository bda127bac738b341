"""Building the benchmarks of an sbt project. benchwhy.sbt asks the build for their class path."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchwhy.builds import java_versions, named_jars
from benchwhy.builds.java_versions import JavaVersions
from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module, folders_upward
from benchwhy.builds.sbt import target_folders
from benchwhy.builds.tools.interface import BuildTool
from benchwhy.system import cache

_BUILD_FILES = ("build.sbt",)
# No server may stay behind on the CPUs that are about to measure. Without --server, sbt 2 starts only a client.
FOREGROUND = ("--server", "-Dsbt.client=false", "-Dsbt.server.autostart=false")
_PLAIN_OUTPUT = ("-batch", "-Dsbt.log.noformat=true", "-Dsbt.supershell=false")
_COMMANDS = {"benchwhySkip": "benchwhy-skip.sbt", "benchwhyClasspath": "benchwhy.sbt"}
# The user's own settings and plugins, under the home folder.
_GLOBAL_FILES = (".sbt/*/*.sbt", ".sbt/*/plugins/*.sbt", ".sbt/repositories")
_DYNAMIC_VERSION = re.compile(r"^latest\.|\+$|,", re.MULTILINE)
_RELEASE = re.compile(r'"--?release(?::|",\s*")(\d+)"')


def build(job: Job, modules: Sequence[Module]) -> list[Output]:
    """Build the projects that hold the benchmarks."""
    by_root = job.by_root(modules, _root_of)
    for file in (file for pattern in _GLOBAL_FILES for file in Path.home().glob(pattern)):
        job.external.add_file(file)
    return [output for root, members in by_root.items() for output in _build(job, root, members)]


def _build(job: Job, root: Path, modules: Sequence[Module]) -> list[Output]:
    for name in _COMMANDS.values():
        shutil.copyfile(Path(target_folders.__file__).with_name(name), root / name)
    lines = (
        "\t".join(map(str, [each.folder, job.project / each.folder, *(job.project / file.path for file in each.files)]))
        for each in modules
    )
    with cache.scratch() as scratch:
        (scratch / "modules").write_text("\n".join(lines), encoding="utf-8")
        jars = (name for module in modules for name in named_jars.of(job, module))
        (scratch / "jars").write_text("\n".join(jars), encoding="utf-8")
        # In the user's cache, sbt 2 could find the other side's output for a task with inputs that it does not know.
        options = [*FOREGROUND, *_PLAIN_OUTPUT, f"-Dsbt.global.localcache={scratch / 'cache'}"]
        argv = [job.launcher("sbtx", "sbt", root), *options, *job.settings.definitions("-D"), *_COMMANDS]
        job.run(argv, cwd=root, env={"BENCHWHY_EXCHANGE": str(scratch)})
        target_folders.tidy(root, job.tree)
        outputs = list(map(_output, sorted(scratch.glob("output-*"))))
        job.external.volatile |= bool(_DYNAMIC_VERSION.search((scratch / "versions").read_text(encoding="utf-8")))
    outside = (entry for output in outputs for entry in output.classpath if not entry.is_relative_to(job.entry))
    job.external.volatile |= any("SNAPSHOT" in str(entry) for entry in outside)
    return outputs


def _output(file: Path) -> Output:
    records = [record.partition("\t") for record in file.read_text(encoding="utf-8").split("\0")]

    def values(wanted: str) -> list[str]:
        return [value for kind, _, value in records if kind == wanted]

    classpath, own = (list(filter(Path.exists, map(Path, values(kind)))) for kind in ("classpath", "own"))
    env = dict(variable.split("=", 1) for variable in values("variable"))
    flags = {"inherited": values("flag")}
    return Output(classpath, Path(*values("workdir")), values("module")[0], own, flags, env=env, origin="javaOptions")


def _root_of(folders: Sequence[Path]) -> Path:
    """Return the nearest folder that names its version of sbt. A subproject may have a build.sbt of its own."""
    named = (folder for folder in folders if (folder / "project/build.properties").is_file())
    return next(named, None) or [folder for folder in folders if (folder / "build.sbt").is_file()][-1]


def _scripts(root: Path) -> str:
    return "\n".join(map(java_versions.read_text, [*root.glob("*.sbt"), *root.glob("project/*.scala")]))


def _declared_java(tree: Path, folders: Sequence[Path]) -> list[JavaVersions]:
    roots = (_root_of(folders_upward(folder, tree)) for folder in folders)
    return [
        java_versions.all_of(JavaVersions(int(level)) for level in _RELEASE.findall(_scripts(root))) for root in roots
    ]


TOOL = BuildTool(
    "sbt",
    _BUILD_FILES,
    {"target": ("build.sbt", "build.properties", "src")},
    build,
    _declared_java,
    download_folders=(".cache/coursier", ".sbt/boot"),
    module_lists=_BUILD_FILES,
    version_files=("project/plugins.sbt",),
)
