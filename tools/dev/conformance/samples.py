"""JMH's own samples: each compared with itself by benchwhy, and its score held against plain JMH's.

The cases are the first of each of the 37 samples in jmh-samples 1.37. benchwhy has a budget of 2 minutes for each, and
plain JMH runs one fork with the declared iterations. A case can get these marks, of which the first is an error:

- contradicted: it is `slower` or `faster`, or only one of the two tools sees it fail.
- far: its change is over 3%, or unknown.
- score-off: its score differs from JMH's by over a fifth, or is unknown.
"""

import math
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchwhy.config.selection import Selection
from benchwhy.jmh.build import builder
from benchwhy.jmh.driver import host
from benchwhy.jmh.suite import cases
from benchwhy.system import jdk, processes
from dev import catalog_cases
from dev.conformance import bench, plain, verdicts
from dev.conformance.bench import Trial
from dev.conformance.plain import Figures
from dev.conformance.verdicts import Agreement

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


def scores(trial: Trial) -> Iterator[str]:
    """Yield a line for the first case of each sample, and then the counts."""
    return _scores(trial, "JMHSample_")


def short(trial: Trial) -> Iterator[str]:
    """Do the same for one sample, which declares short iterations."""
    return _scores(trial, "JMHSample_27_")


def _scores(trial: Trial, prefix: str) -> Iterator[str]:
    project = trial.folder / "samples"
    classpath = _classpath(project)
    tally: Counter[str] = Counter()
    for name, choice in _first_cases(classpath, project).items():
        if not (name.startswith(prefix) and trial.includes(name)):
            continue
        options = [plain.exactly(choice.name), "-bm", choice.mode, *_OWN_OPTIONS.get(name, [])]
        options += [word for item in choice.params.items() for word in ("-p", "=".join(item))]
        result = trial.folder / "jmh" / f"{name}.json"
        plain.run(classpath, [*options, "-f", "1"], {}, result)
        jars = ("--base-jar", classpath, "--head-jar", classpath, "--all", "--budget", "2m")
        case = bench.compare(project, project / name, *jars, "--", *options)
        agreement = _agreement(case, plain.figures([result]))
        tally.update(["samples", *agreement.marks])
        if agreement.is_wrong:
            trial.wrong.append(name)
        yield f"{name:38}{bench.described(case)}  {agreement}"
    yield ", ".join(f"{name}: {tally[name]}" for name in ("samples", "contradicted", "far", "score-off"))


def _agreement(case: dict[str, Any], truth: Figures | None) -> Agreement:
    if truth is None or case["verdict"] == "failed":
        return verdicts.on_failure(case, truth)
    change = bench.change(case)
    ratio = case.get("score", math.nan) / truth["time"][0]
    applies = {
        "contradicted": case["verdict"] in verdicts.FLAGGED,
        "far": math.isnan(change) or abs(change) > _POINTS,
        "score-off": math.isnan(ratio) or abs(ratio - 1) > _NEAR,
    }
    return Agreement(f"{change:+.1%}, score {ratio:.2f} of JMH's", [mark for mark in applies if applies[mark]])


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
    for choice in catalog_cases.select([catalog], Selection()):
        if found := re.search(r"JMHSample_\w+", choice.name):
            first.setdefault(found[0], choice)
    return first
