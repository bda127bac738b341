"""The planted changes, measured by benchwhy and by plain JMH, and the same benchmarks with no change."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from dev.benchmark import load
from dev.conformance import bench, plain, verdicts
from dev.conformance.plain import Figures
from dev.conformance.plants import HEAD_ENV, PLANTS, PROJECT, Plant
from dev.scratch import Scratch

_SAME_CODE_RUNS = 20


def changes(folder: Path, only: str) -> Iterator[str]:
    """Yield a line for each planted change, and then the counts."""
    project, tally = _project(folder), Counter[str]()
    classpath = bench.classpath(project)
    for plant in (each for each in PLANTS if re.search(only, each.name)):
        base, head = _plain_sides(plant, classpath, folder / "jmh" / plant.name)
        case = bench.compare(project, folder / "changes" / plant.name, *_flags(plant, "--head-env"))
        if base is None or head is None or case["verdict"] == "failed":
            said, wrong, far = (
                f"JMH {'ran' if head else 'failed'}",
                (head is None) != (case["verdict"] == "failed"),
                False,
            )
        else:
            checks = verdicts.checks(case, base, head, {"time", plant.metric})
            said = "; ".join(map(str, checks))
            wrong, far = any(each.contradicts for each in checks), not all(each.is_near for each in checks)
        tally.update(changes=1, contradicted=wrong, far=far, inconclusive=case["verdict"] == "inconclusive")
        yield f"{plant.name:32}{bench.described(case)}  {said}"
    yield ", ".join(f"{name}: {count}" for name, count in tally.items())


def same_code(folder: Path, only: str) -> Iterator[str]:
    """Compare benchmarks with themselves, with every metric gated: half on the idle machine, and half under load."""
    project, verdicts_seen = _project(folder), Counter[str]()
    plants = [each for each in PLANTS if each.repeats]
    runs = {"idle": plants[:_SAME_CODE_RUNS], "loaded": plants[-_SAME_CODE_RUNS:]}
    for machine, chosen in runs.items():
        with load.bursty() if machine == "loaded" else nullcontext():
            for plant in (each for each in chosen if re.search(only, f"{machine} {each.name}")):
                flags = (*_flags(plant, "--base-env", "--head-env"), "--all", "--budget", "90s")
                case = bench.compare(project, folder / machine / plant.name, *flags)
                verdicts_seen[case["verdict"]] += 1
                yield f"{machine:7}{plant.name:32}{bench.described(case)}  {bench.change(case):+.1%}"
    flagged = verdicts_seen["slower"] + verdicts_seen["faster"] + verdicts_seen["failed"]
    yield f"Flagged: {flagged} of {verdicts_seen.total()}. Verdicts: {dict(verdicts_seen)}"


def _project(folder: Path) -> Path:
    project = folder / "planted"
    return project if project.exists() else Scratch.copy_of(PROJECT, project).folder


def _flags(plant: Plant, *planted_sides: str) -> list[str]:
    variables = [
        word for flag in planted_sides for name, value in HEAD_ENV.items() for word in (flag, f"{name}={value}")
    ]
    return ["--benchmark", plant.benchmark, *variables]


def _plain_sides(plant: Plant, classpath: str, folder: Path) -> tuple[Figures | None, Figures | None]:
    """Run the declared number of forks of each side, in the order base, head, head, base."""
    arguments = [plain.exactly(plant.benchmark), "-f", "1", *(["-prof", "gc"] if plant.metric == "allocation" else [])]
    for fork in range(1, plant.forks + 1):
        for side in ("base", "head") if fork % 2 else ("head", "base"):
            plain.run(classpath, arguments, HEAD_ENV if side == "head" else {}, folder / f"{side}-{fork}.json")
    base, head = (plain.figures(sorted(folder.glob(f"{side}-*.json"))) for side in ("base", "head"))
    return base, head
