"""Building the benchmarks of an sbt project that uses sbt-jmh."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.builds import java_versions
from benchwhy.builds.java_versions import JavaVersions
from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module, folders_upward
from benchwhy.builds.tools.interface import BuildTool
from benchwhy.system import cache

_BUILD_FILES = ("build.sbt",)
# No server may stay behind on the CPUs that are about to measure.
_OPTIONS = ("-batch", "-Dsbt.server.autostart=false", "-Dsbt.log.noformat=true", "-Dsbt.supershell=false")
# The user's own settings and plugins, under the home folder.
_GLOBAL_FILES = (".sbt/*/*.sbt", ".sbt/*/plugins/*.sbt", ".sbt/repositories")
# What sbt notes for its own next run. It differs from build to build, and would pass for a benchmark's data.
_NOTES = ("streams", "*zinc", "*sync", "update", "jmh-cache", "global-logging", "config-classes")
_DYNAMIC_VERSION = re.compile(r"^latest\.|\+$|,", re.MULTILINE)
_RELEASE = re.compile(r'"--?release(?::|",\s*")(\d+)"')
# A command that builds each project with sbt-jmh that holds a module, and writes lines of a kind and a value.
# Each line of `modules` has a module's name, its folder and its files. `versions` gets those of all dependencies.
# It keeps to what sbt 1.4 and sbt 2 share.
_COMMAND = r"""
Global / commands += Command.command("benchwhyClasspath") { start =>
  val exchange = file(sys.env("BENCHWHY_EXCHANGE"))
  val build = Project.extract(start)
  val jmh = ConfigKey("jmh")
  val converter = build.get(ThisBuild / fileConverter)
  def path(entry: Any): String = entry match {
    case virtual: xsbti.VirtualFileRef => converter.toPath(virtual).toString
    case other => other.toString
  }
  def isIn(folder: File, name: String) = file(name).getCanonicalFile.toPath.startsWith(folder.getCanonicalFile.toPath)
  val dependencies = build.structure.allProjectRefs.flatMap { ref =>
    build.runTask(ref / allDependencies, start)._2 ++ build.get(ref / dependencyOverrides)
  }
  IO.writeLines(exchange / "versions", dependencies.map(_.revision))
  val modules = IO.readLines(exchange / "modules").map(_.split("\t").toList)
  for ((project, ref) <- build.structure.allProjectPairs if project.configurations.exists(_.name == "jmh")) {
    val sources = Seq(Compile, Test).flatMap(each => build.get(ref / each / unmanagedSourceDirectories))
    val held = modules.find { module =>
      if (module.size == 2) isIn(project.base, module(1)) && isIn(file(module(1)), project.base.getPath)
      else module.drop(2).exists(name => sources.exists(isIn(_, name)))
    }
    for (module <- held) {
      val (compiled, _) = build.runTask(ref / jmh / compile, start)
      val (listed, classpath) = build.runTask(ref / jmh / fullClasspath, compiled)
      val (_, own) = build.runTask(ref / jmh / exportedProducts, listed)
      val (_, flags) = build.runTask(ref / jmh / run / javaOptions, listed)
      val lines = Seq("module\t" + module.head, "workdir\t" + project.base) ++ flags.map("flag\t" + _) ++
        classpath.map(entry => "classpath\t" + path(entry.data)) ++ own.map(entry => "own\t" + path(entry.data))
      IO.writeLines(exchange / ("output-" + ref.project), lines)
    }
  }
  start
}
"""


def build(job: Job, modules: Sequence[Module]) -> list[Output]:
    """Build the projects that hold the benchmarks."""
    by_root = job.by_root(modules, _root_of)
    for file in (file for pattern in _GLOBAL_FILES for file in Path.home().glob(pattern)):
        job.external.add_file(file)
    return [output for root, members in by_root.items() for output in _build(job, root, members)]


def _build(job: Job, root: Path, modules: Sequence[Module]) -> list[Output]:
    (root / "benchwhy.sbt").write_text(_COMMAND, encoding="utf-8")
    lines = (
        "\t".join(map(str, [each.folder, job.project / each.folder, *(job.project / file.path for file in each.files)]))
        for each in modules
    )
    with cache.scratch() as scratch:
        (scratch / "modules").write_text("\n".join(lines), encoding="utf-8")
        argv = [job.launcher("sbtx", "sbt", root), *_OPTIONS, *job.settings.definitions("-D"), "benchwhyClasspath"]
        job.run(argv, cwd=root, env={"BENCHWHY_EXCHANGE": str(scratch)})
        outputs = list(map(_output, sorted(scratch.glob("output-*"))))
        job.external.volatile |= bool(_DYNAMIC_VERSION.search((scratch / "versions").read_text(encoding="utf-8")))
    outside = (entry for output in outputs for entry in output.classpath if not entry.is_relative_to(job.entry))
    job.external.volatile |= any("SNAPSHOT" in str(entry) for entry in outside)
    _remove_notes(root)
    return outputs


def _output(file: Path) -> Output:
    lines = [line.partition("\t") for line in file.read_text(encoding="utf-8").splitlines()]

    def values(wanted: str) -> list[str]:
        return [value for kind, _, value in lines if kind == wanted]

    classpath, own = (list(filter(Path.exists, map(Path, values(kind)))) for kind in ("classpath", "own"))
    return Output(classpath, Path(*values("workdir")), values("module")[0], own, {"inherited": values("flag")})


def _remove_notes(root: Path) -> None:
    for target in list(_targets(root)):
        notes = [folder for name in _NOTES for pattern in (name, f"*/{name}") for folder in target.glob(pattern)]
        for folder in [target] if target.is_relative_to(root / "project") else notes:
            if "classes" not in folder.parent.name:
                shutil.rmtree(folder, ignore_errors=True)


def _targets(root: Path) -> Iterator[Path]:
    return (folder for folder in root.rglob("target") if "src" not in folder.relative_to(root).parts)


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
