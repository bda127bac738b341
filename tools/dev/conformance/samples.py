"""JMH's own samples: each compared with itself by benchwhy, and its score held against plain JMH's."""

import math
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchwhy.config.selection import Selection
from benchwhy.jmh.build import builder
from benchwhy.jmh.driver import host
from benchwhy.jmh.suite import cases
from benchwhy.system import jdk, processes
from dev.conformance import bench, plain

_POM = """\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.benchwhy</groupId>
  <artifactId>samples</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-samples</artifactId>
      <version>1.37</version>
    </dependency>
  </dependencies>
</project>
"""
# This sample's main method sets a timeout. With JMH's default, each of its iterations could take ten minutes.
_OWN_OPTIONS = {"JMHSample_30_Interrupts": ["-to", "10s"]}
_NEAR = 0.2
_POINTS = 0.03


def scores(folder: Path, only: str) -> Iterator[str]:
    """Yield a line for the first case of each sample, and then the counts."""
    project, tally = folder / "samples", Counter[str]()
    classpath = _classpath(project)
    for name, choice in _first_cases(classpath, project).items():
        if not re.search(only, name):
            continue
        options = [plain.exactly(choice.name), "-bm", choice.mode, *_OWN_OPTIONS.get(name, [])]
        options += [word for item in choice.params.items() for word in ("-p", "=".join(item))]
        plain.run(classpath, [*options, "-f", "1"], {}, result := folder / "jmh" / f"{name}.json")
        jars = ("--base-jar", classpath, "--head-jar", classpath, "--all", "--budget", "2m")
        case, truth = bench.compare(project, project / name, *jars, "--", *options), plain.figures([result])
        if truth is None or case["verdict"] == "failed":
            said, wrong, far = (
                f"JMH {'ran' if truth else 'failed'}",
                (truth is None) != (case["verdict"] == "failed"),
                False,
            )
        else:
            change, ratio = bench.change(case), case.get("score", math.nan) / truth["time"][0]
            said, wrong, far = (
                f"{change:+.1%}, score {ratio:.2f} of JMH's",
                case["verdict"] in {"slower", "faster"},
                math.isnan(change) or abs(change) > _POINTS,
            )
            tally.update({"scores off by over a fifth": math.isnan(ratio) or abs(ratio - 1) > _NEAR})
        tally.update(samples=1, contradicted=wrong, far=far)
        yield f"{name:38}{bench.described(case)}  {said}"
    yield ", ".join(f"{name}: {count}" for name, count in tally.items())


def _classpath(project: Path) -> str:
    listed = project / "classpath.txt"
    if not listed.exists():
        project.mkdir(parents=True, exist_ok=True)
        (project / "pom.xml").write_text(_POM)
        goal = ["-q", "dependency:build-classpath", f"-Dmdep.outputFile={listed}"]
        subprocess.run([processes.require("mvn"), *goal], cwd=project, check=True)
    return listed.read_text()


def _first_cases(classpath: str, project: Path) -> dict[str, cases.SelectedCase]:
    catalog = host.prepare("samples", builder.prebuilt(classpath, project), jdk.find(), [], {}).catalog
    first: dict[str, cases.SelectedCase] = {}
    for choice in cases.select([catalog], Selection()):
        if found := re.search(r"JMHSample_\w+", choice.name):
            first.setdefault(found[0], choice)
    return first
