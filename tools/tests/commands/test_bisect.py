"""Bisections of real histories. Most use a program that prints a known cost, so that they are quick and certain."""

import sys

import pytest

from benchwhy.analysis import bisection
from benchwhy.store import run_store
from tests.support.background_run import started, wait_for

PROGRAM = """
import os, random, sys
cost, noise = map(float, open("cost.txt").read().split())
with open(os.environ["DIARY"], "a") as diary:
    print(cost, file=diary)
print(f"steady took 5.0000 ms\\nput took {cost * random.Random(f'{cost} {sys.argv[1]}').gauss(1, noise):.4f} ms")
"""


@pytest.fixture
def history(repository, tmp_path, monkeypatch):
    """Commits each cost, where None does not build, and returns the commits with the good end first."""
    monkeypatch.setenv("DIARY", str(tmp_path / "diary"))
    (repository.folder / "bench.py").write_text(PROGRAM)
    (repository.folder / "benchwhy.toml").write_text(
        f'[build]\ncommand = "test -s cost.txt"\n[harness]\ncommand = "{sys.executable} -S bench.py {{fork}}"\n'
        "patterns = ['(?P<name>\\w+) took (?P<time>.*)']\n"
    )

    def make(*costs):
        commits = []
        for number, cost in enumerate(costs):
            (repository.folder / "cost.txt").write_text(
                "" if cost is None else cost if " " in str(cost) else f"{cost} 0.002"
            )
            commits.append(repository.commit(f"<b>Change {number}</b>"))
        return commits

    return make


@pytest.mark.smoke
def test_six_per_cent_among_twelve_with_one_that_does_not_build(benchwhy, repository, history, visit):
    commits = history(*[100] * 6, None, 100, 100, *[106] * 4)
    done = benchwhy(repository, "bisect", "--good", commits[0], "--bad", "main")
    assert (done.status, done.report["kind"], done.report["culprit"]) == (3, "bisect", commits[9])
    assert done.out.startswith(f"{commits[9][:12]} (<b>Change 9</b>) made put ")
    assert {step["commit"]: step["looks"] for step in done.report["bisection"]["steps"]}[commits[6]] == "skipped"
    assert done.report["bisection"]["change"]["estimate"] == pytest.approx(0.06, abs=0.01)
    page = visit(done.folder / "report.html")
    page.get_by_text("was skipped").click()
    assert "The run failed." in page.inner_text("main")


@pytest.mark.parametrize(
    ("costs", "after", "last", "confirmed"),
    [([100, 100, None, 110, 110], 1, 3, True), ([100, 101.5, 103, 104.5, 106, 107.5, 109, 110.5, 112], 1, 7, False)],
    ids=["beside one that does not build", "a creep"],
)
def test_a_range_where_no_single_commit_is_supported(benchwhy, repository, history, costs, after, last, confirmed):
    commits = history(*costs)
    done = benchwhy(repository, "bisect", "--good", commits[0])
    found = done.report["bisection"]
    assert done.status == 3, done.out + done.err
    assert "culprit" not in done.report
    assert ("change" in found) == confirmed
    assert set(commits[after + 2 : last]) <= set(found["suspects"]) <= set(commits[after : last + 2])
    assert f"{found['after'][:12]}..{found['suspects'][-1][:12]}" in done.out


def test_the_ends_come_first(benchwhy, repository, history):
    commits = history(100, 120, 100)
    done = benchwhy(repository, "bisect", "--good", commits[0])
    assert done.status == 0, done.out + done.err
    assert "nothing to bisect" in done.out
    assert not (done.folder / "steps").exists()
    assert "must be an ancestor" in benchwhy(repository, "bisect", "--good", "main", "--bad", commits[0]).err


def test_a_fault_that_is_no_commits_ends_the_bisection(benchwhy, repository, history, tmp_path):
    output = tmp_path / "run"
    # The benchmark puts a file into the folder that the step in the middle will need.
    program = PROGRAM + 'os.makedirs(os.environ["STEP"] + "/foreign", exist_ok=True)\n'
    (repository.folder / "bench.py").write_text(program)
    commits = history(100, 101, 120)
    step = output / "steps" / f"step-{commits[1][:12]}"
    done = benchwhy(repository, "bisect", "--good", commits[0], output=output, env={"STEP": str(step)})
    assert done.status == 2, done.out + done.err
    assert "is not an empty folder" in done.err
    assert "skipped" not in done.err


def test_a_merge_that_lost_the_good_ends_speed_is_the_culprit(benchwhy, repository, history):
    history(110)
    repository.branch("quick", {"cost.txt": {"110": "100"}})
    history(110, 110, 110)
    repository.git("merge", "--quiet", "--no-edit", "--strategy=ours", "quick")
    merge = repository.git("rev-parse", "HEAD")
    history(110, 110)
    assert benchwhy(repository, "bisect", "--good", "quick").report["culprit"] == merge


def test_an_unclear_step_gets_more_pairs(benchwhy, repository, history):
    commits = history(100, "100.1 0.06", 112)
    [step] = benchwhy(repository, "bisect", "--good", commits[0]).report["bisection"]["steps"]
    assert 3 < step["pairs"] <= bisection.MOST_PAIRS


def test_a_killed_bisection_resumes_without_repeating_steps(benchwhy, repository, history, tmp_path):
    commits, output = history(*[100] * 9, *[110] * 7), tmp_path / "run"
    with started(repository, "bisect", "--good", commits[0], "--output", output):
        wait_for(
            lambda: run_store.is_run(output) and (found := run_store.load(output).bisection) and len(found.steps) > 1
        )
    done = benchwhy(repository, "bisect", "--good", commits[0], "--resume", output=output)
    assert run_store.load(output).resumes == 0
    runs = [run_store.load(folder) for folder in (output, *output.glob("steps/*"))]
    pairs = sum(max(case.evidence.measured for case in run.cases) for run in runs)
    assert done.report["culprit"] == commits[9]
    assert 0 <= len((tmp_path / "diary").read_text().split()) - 2 * pairs <= 2


@pytest.mark.nightly
def test_jmh_commits_are_bisected_and_explained(benchwhy, project):
    tree = project.git("rev-parse", "slower^{tree}")
    later = project.git("commit-tree", "-p", "slower", "-m", "Later", tree)
    flags = ("--benchmark", "Plain.both", "--warmup", "0.3", "--measure", "0.4")
    done = benchwhy(project, "bisect", "--good", "main", "--bad", later, *flags)
    assert done.report["culprit"] == project.git("rev-parse", "slower")
    assert done.case["suspects"][0]["method"].endswith("Work.<clinit>")
    assert (done.folder / done.case["explanation"]["files"]["gained"]).is_file()


def test_a_bisection_follows_the_metric_that_got_worse(benchwhy, repository, history):
    (repository.folder / "bench.py").write_text(
        'print("BenchmarkPut 1 5.000 ns/op", open("cost.txt").read().split()[0], "B/op")'
    )
    commits = history(0, 0, 0, 400, 400)
    done = benchwhy(repository, "bisect", "--good", commits[0])
    assert (done.report["culprit"], done.report["bisection"]["metric"]) == (commits[3], "allocation")
    assert benchwhy(repository, "bisect", "--good", commits[0], "--gate", "time").status == 0


def test_commits_that_cannot_reach_the_benchmark_are_not_measured(benchwhy, repository, history):
    commits = history(100)
    for number in range(1, 12):
        (repository.folder / "README.md").write_text(str(number))
        commits += history(100 if number < 4 else 120)
    report = benchwhy(repository, "bisect", "--good", commits[0]).report
    steps = report["bisection"]["steps"]
    assert report["culprit"] == commits[4]
    assert [(bool(step["same_as"]), step.get("pairs")) for step in steps] == [(True, None)] * max(3, len(steps))
