"""How much sooner the second side is built, after a change in one module of a large Maven reactor.

The reactor is generated, and has 38 modules and 454,000 lines. One constant changes in a module that only the
benchmarks use, in one that seven modules use, or in the one that all use. A first build fills Maven's repository, and
is not counted. Each round then builds the base and the three heads, none of them from an earlier round's cache. A
head's wall time and CPU time are given as shares of the base's in the same round, and as the median over the rounds.
"""

import resource
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchwhy.builds import build_cache, side_builds, source
from benchwhy.builds.modules import Module
from benchwhy.builds.side_builds import BuildSpec
from benchwhy.config.settings import BuildSettings
from benchwhy.jmh.build import builder
from benchwhy.system import jdk
from dev.benchmark.lab import Lab
from dev.scratch import SAMPLE, Scratch

_CLASSES, _TESTS, _METHODS = 60, 30, 10
# The shape of a project with plug-ins: a chain of core modules, then engines, and connectors that use one each.
_CORE = {"common": [], "api": ["common"], "config": ["api"], "runtime": ["config"]}
_ENGINES = {f"engine{number}": ["runtime"] for number in range(4)}
_CONNECTORS = {f"connector{number}": [f"engine{number % 4}"] for number in range(28)}
_MODULES = _CORE | _ENGINES | _CONNECTORS
_CHANGES = {
    "connector5": "a module that only the benchmarks use",
    "engine1": "a module that 7 others use",
    "common": "the module that all others use",
}
_POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.benchwhy.sample</groupId><artifactId>sample-parent</artifactId><version>1.0-SNAPSHOT</version>
  </parent>
  <artifactId>{name}</artifactId>
  <dependencies>{dependencies}</dependencies>
</project>
"""
_CLASS = """package {package};

import java.util.*;
import java.util.stream.*;

public class {name} {{
    private final Map<String, List<Integer>> rows = new HashMap<>();
    private int limit = 100;
{methods}
}}
"""
_METHOD = """
    public long step{number}(List<String> keys) {{
        long total = {call};
        for (String key : keys) {{
            List<Integer> row = rows.computeIfAbsent(key, unused -> new ArrayList<>());
            if (row.size() > limit + {number}) {{
                throw new IllegalStateException("Too many values for " + key + ": " + row.size());
            }}
            row.add(key.length() * {number});
            total += row.stream().filter(value -> value % 2 == 0).collect(Collectors.toList()).size();
        }}
        return total;
    }}
"""


class _Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


def measure(lab: Lab, rounds: int) -> Iterator[str]:
    """Build main and then each change, and compare what the builds cost."""
    project = _generate(lab.folder / "reactor")
    for name in _CHANGES:
        project.branch(name, {f"{name}/src/main/java/{name}/Part0.java": {"limit = 100": "limit = 200"}})
    costs: dict[str, list[_Cost]] = {name: [] for name in ("main", *_CHANGES)}
    # The first build fills Maven's repository, and is not counted.
    _build(project, ["main"])
    for _ in range(rounds):
        for name, cost in zip(costs, _build(project, list(costs)), strict=True):
            costs[name].append(cost)
    first = costs["main"]
    lines = sum(len(file.read_bytes().splitlines()) for file in project.folder.rglob("*.java"))
    wall, cpu = map(median, zip(*first, strict=True))
    yield f"First side, {len(_MODULES) + 2} modules and {lines:,} lines: {wall:.0f} s, and {cpu:.0f} s of CPU"
    for name, description in _CHANGES.items():
        pairs = list(zip(costs[name], first, strict=True))
        wall = median(second.wall_seconds / base.wall_seconds for second, base in pairs)
        cpu = median(second.cpu_seconds / base.cpu_seconds for second, base in pairs)
        yield f"Second side, after a change in {description}: {wall:.0%} of that time, and {cpu:.0%} of that CPU"


def _build(project: Scratch, refs: Sequence[str]) -> list[_Cost]:
    """Return the cost of each ref's build, from the export to the seal. The first ref is the others' base."""
    specs: list[BuildSpec] = []
    costs: list[_Cost] = []
    builds = []
    run_id = uuid.uuid4().hex
    for ref in refs:
        files = source.at_commit(project.folder, ref, project.git("rev-parse", ref))
        specs.append(builder.spec(files, [Module("jmh", "maven", [])], BuildSettings(), jdk.find()))
        start = _now()
        builds += side_builds.build_sides([specs[0], specs[-1]] if costs else specs, run_id)
        costs.append(_Cost(*(after - before for after, before in zip(_now(), start, strict=True))))
    for built in builds:
        with built.lease:
            pass
    for built in builds:
        build_cache.remove(built.job.entry)
    return costs


def _now() -> _Cost:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return _Cost(time.monotonic(), sum(usage.ru_utime + usage.ru_stime for usage in usages))


def _generate(folder: Path) -> Scratch:
    """Add the modules to a copy of the sample project, whose benchmarks then depend on all of them."""
    shutil.copytree(SAMPLE, folder / "seed", ignore=shutil.ignore_patterns("target"))
    project = Scratch.copy_of(folder / "seed", folder / "project")
    for name, needs in _MODULES.items():
        module = project.folder / name
        call = f"new {needs[0]}.Part0().step0(keys)" if needs else "0"
        _write_classes(module / "src/main/java" / name, "Part", _CLASSES, call)
        _write_classes(module / "src/test/java" / name, "PartTest", _TESTS, "new Part0().step0(keys)")
        (module / "pom.xml").write_text(_POM.format(name=name, dependencies=_dependencies(needs)))
    listed = "".join(f"<module>{name}</module>" for name in _MODULES)
    project.edit(
        {
            "pom.xml": {"<modules>": f"<modules>{listed}"},
            "jmh/pom.xml": {"<dependencies>": f"<dependencies>{_dependencies(list(_CONNECTORS))}"},
        }
    )
    project.commit("Add the modules")
    return project


def _write_classes(package: Path, stem: str, count: int, call: str) -> None:
    package.mkdir(parents=True)
    methods = "".join(_METHOD.format(number=number, call=call) for number in range(_METHODS))
    for name in (f"{stem}{number}" for number in range(count)):
        (package / f"{name}.java").write_text(_CLASS.format(package=package.name, name=name, methods=methods))


def _dependencies(names: Sequence[str]) -> str:
    coordinates = "<groupId>${project.groupId}</groupId><version>${project.version}</version>"
    return "".join(f"<dependency>{coordinates}<artifactId>{name}</artifactId></dependency>" for name in names)
