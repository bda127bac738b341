"""The planted changes, measured by benchwhy and by plain JMH, and the same benchmarks with no change.

project/ has 34 changes, which a variable switches on: limiters, timers, leases, expiring caches, lingers, retries,
pools, hand-offs, late and drifting costs, leaks, a full heap, members, counters, tails, batches and cold starts.
Plain JMH runs each side with the benchmark's declared iterations and forks, in the order base, head, head, base.
benchwhy runs one `compare` with its default settings. verdicts.py says how the two are held against each other.

Against itself, a benchmark has the change on both sides, every metric gated, and a budget of 90 s. It is flagged if it
is `slower`, `faster` or `failed`. A run that ends in doubt has status 5, which is counted and is no error.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from dev.benchmark import load
from dev.conformance import bench, plain, verdicts
from dev.conformance.bench import Trial
from dev.conformance.plain import Figures
from dev.conformance.plants import HEAD_ENV, PLANTS, PROJECT, SHORT, Plant
from dev.scratch import Scratch

_SAME_CODE_RUNS = 20


def changes(trial: Trial) -> Iterator[str]:
    """Yield a line for each planted change, and then the counts."""
    return _changes(trial, PLANTS, "changes")


def changes_short(trial: Trial) -> Iterator[str]:
    """Do the same for the changes that cover the ways of measuring, with a budget of 3 minutes for each."""
    return _changes(trial, [plant for plant in PLANTS if plant.name in SHORT], "changes-short", "--budget", "3m")


def same_code(trial: Trial) -> Iterator[str]:
    """Compare benchmarks with themselves: half on the idle machine, and half under load."""
    plants = [each for each in PLANTS if each.repeats]
    return _same_code(trial, {"idle": plants[:_SAME_CODE_RUNS], "loaded": plants[-_SAME_CODE_RUNS:]})


def same_code_short(trial: Trial) -> Iterator[str]:
    """Do the same for a benchmark that waits, and under load for one that is measured in lockstep."""
    by_name = {plant.name: plant for plant in PLANTS}
    return _same_code(trial, {"idle": [by_name["Clocks.Throttle.send"]], "loaded": [by_name["Plain.MoreWork.hash"]]})


def _changes(trial: Trial, plants: Sequence[Plant], folder_name: str, *flags: str) -> Iterator[str]:
    project = _project(trial.folder)
    classpath = bench.classpath(project)
    tally: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for plant in (each for each in plants if trial.includes(each.name)):
        base, head = _plain_sides(plant, classpath, trial.folder / "jmh" / plant.name)
        case = bench.compare(project, trial.folder / folder_name / plant.name, *_flags(plant, "--head-env"), *flags)
        agreement = verdicts.agreement(plant, case, base, head)
        tally.update(["changes", *agreement.marks])
        reasons[case.get("plan", {}).get("reason", "none")] += 1
        if agreement.is_wrong:
            trial.wrong.append(plant.name)
        yield f"{plant.name:32}{bench.described(case)}  {agreement}"
    yield ", ".join(f"{name}: {tally[name]}" for name in ("changes", *verdicts.MARKS))
    yield f"Reasons for the ways of measuring: {dict(reasons)}"


def _same_code(trial: Trial, runs: Mapping[str, Sequence[Plant]]) -> Iterator[str]:
    project = _project(trial.folder)
    cases = []
    for machine, chosen in runs.items():
        with load.bursty() if machine == "loaded" else nullcontext():
            for plant in (each for each in chosen if trial.includes(f"{machine} {each.name}")):
                flags = (*_flags(plant, "--base-env", "--head-env"), "--all", "--budget", "90s")
                case = bench.compare(project, trial.folder / machine / plant.name, *flags)
                cases.append(case)
                if case["verdict"] in verdicts.FLAGGED:
                    trial.wrong.append(f"{plant.name} against itself")
                yield f"{machine:7}{plant.name:32}{bench.described(case)}  {bench.change(case):+.1%}"
    seen = Counter(case["verdict"] for case in cases)
    statuses = Counter(case["exit_status"] for case in cases)
    flagged = sum(seen[verdict] for verdict in verdicts.FLAGGED)
    yield f"Flagged: {flagged} of {len(cases)}. Verdicts: {dict(seen)}. Exit statuses: {dict(statuses)}"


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
