"""Small projects laid out as people's are. Each gets the same two classes, and a branch that triples their cost."""

import shutil
import subprocess

from benchwhy.store import run_store
from dev.conformance import plants
from dev.scratch import ROOT, Scratch
from tests.support import DATA
from tests.support.toolchains import need

FOLDER = DATA / "project_layouts"
# Where the code under test goes, the benchmark's module, and its sources in that module.
PLACES = {
    "test-sources": ("util/src/main/java", "lib", "src/test/java"),
    "classifier": ("src/main/java", ".", "src/speed/java"),
    "profile": ("src/main/java", ".", "src/test/java"),
    "beside": ("lib/src/main/java", "bench", "src/main/java"),
    "gradle-plugin": ("lib/src/main/java", "bench", "src/jmh/java"),
    "gradle-shadow": ("lib/src/main/java", "bench", "src/main/java"),
    "gradle-own-way": ("src/main/java", ".", "src/jmh/java"),
    "sbt-own-way": ("src/main/java", ".", "src/main/java"),
    "modules": ("lib/src/main/java", "one", "src/test/java"),
    "maven-4": ("lib/core/src/main/java", "bench/jmh", "src/main/java"),
    "gradle-beside": ("lib/src/main/java", "bench", "src/main/java"),
    "own-way": ("lib/src/main/java", "bench", "src/main/java"),
    "launchers": ("src/main/java", ".", "src/test/java"),
    "script": ("code", ".", "code"),
}
TRIPLED = {"Mixer.java": {"TIMES = 1;": "TIMES = 3;"}}
BRIEF = ("--pairs", "1", "--warmup", "0.3", "--measure", "0.4")
SLOWER = ("--base", "main", "--head", "slower")


def make(name, folder, inner="."):
    """Commit a layout in a repository, or in a folder of it."""
    code, module, sources = PLACES[name]
    seed = folder.with_name(f"{folder.name}-seed")
    project = shutil.copytree(FOLDER / name, seed / inner)
    for file, place in (
        ("Mixer", f"{code}/org/example/mix"),
        ("MixBenchmark", f"{module}/{sources}/org/example/mix/bench"),
    ):
        (project / place).mkdir(parents=True, exist_ok=True)
        shutil.copy(FOLDER / f"{file}.java", project / place)
    (project / module / "seed.txt").write_text("seed")
    made = Scratch.copy_of(seed, folder)
    made.branch("slower", TRIPLED)
    return made


def is_tripled(done):
    assert done.status in {3, 5}, done.out + done.err
    return 1 < done.case["pairs"][0] < 4


def codes(part):
    return {warning["code"] for warning in part["warnings"]}


def first_plans(done):
    """The plan of each case's first pair. On a busy machine a brief control may differ, and change it."""
    plans = []
    for case in run_store.load(done.folder).cases:
        given_up = [each.plan for each in case.evidence.discarded if each.cause == "plan-changed"]
        plans.append([*given_up, case.evidence.plan][0])
    return plans


def example(name, tmp_path, header=None):
    if header:
        need(shutil.which("c++"), "A C++ compiler")
        done = subprocess.run(
            ["c++", "-E", "-xc++", "-"], input=f"#include <{header}>".encode(), capture_output=True, check=False
        )
        need(done.returncode == 0, header)
    return Scratch.copy_of(ROOT / "examples" / name, tmp_path / "my example")


def planted_with(source, folder):
    """Return a repository of the conformance project, with one more file of benchmarks."""
    made = Scratch.copy_of(plants.PROJECT, folder)
    shutil.copy(DATA / "planted_benchmarks" / source, made.folder / "src/main/java/planted")
    made.commit(f"Add {source}")
    return made
