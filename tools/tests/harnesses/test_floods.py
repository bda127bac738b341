"""Benchmarks that print far more than a log keeps."""

from pathlib import Path

import pytest

from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.harnesses.process import execution
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.model.errors import FailureError
from benchwhy.system import capture
from benchwhy.system.capture import LARGEST_OUTPUT
from benchwhy.system.processes import Child
from benchwhy.text.messages import Messages
from tests.support.toolchains import need_programs

FLOOD = f"yes {'x' * 999} | head -n 60000"


def run(script, folder, *, gets_a_file=False, **fields):
    call = ProcessSpec(
        "main", "", {}, lambda _, out: ["sh", "-c", script, *[str(out)] * gets_a_file], folder, {}, **fields
    )
    return execution.run(call, 1, folder / "program.log", DeadlockMonitor())


def test_a_jmh_benchmark_that_logs_on_every_call_gets_its_score(benchwhy, project):
    done = benchwhy(
        project, "run", "--benchmark", "Dying.flooding", "--forks", "1", "--warmup", "0.1", "--measure", "1"
    )
    assert done.status == 0, done.out
    assert done.case["score"] > 0
    log = done.folder / "logs/case-1.log"
    assert log.stat().st_size < 10**7
    assert "benchwhy left out" in log.read_text()


@pytest.mark.usefixtures("git_and_sh")
def test_results_in_a_file_are_read_however_much_is_printed(tmp_path):
    assert run(f'echo first; {FLOOD}; {FLOOD}; echo last; echo result > "$0"', tmp_path, gets_a_file=True) == "result\n"
    log = (tmp_path / "program.log").read_text()
    assert len(log) < 2_100_000
    assert "\nfirst\n" in log
    assert log.endswith("\nlast\n")


@pytest.mark.live
@pytest.mark.usefixtures("git_and_sh")
def test_results_in_the_middle_of_a_flood_are_read_by_their_patterns(tmp_path):
    script = f"echo a took 1; {FLOOD}; echo size 5; echo b took 2; {FLOOD}; printf 'c took 3'"
    assert run(script, tmp_path, result_lines=[r"^\w took", "^size"]) == "a took 1\nsize 5\nb took 2\nc took 3\n"


@pytest.mark.parametrize("gets_a_file", [False, True])
@pytest.mark.usefixtures("git_and_sh")
def test_results_that_cannot_be_read_whole_fail_with_the_cause(tmp_path, gets_a_file):
    with pytest.raises(FailureError) as caught:
        run(f"echo a took 1; {FLOOD}; {FLOOD}", tmp_path, gets_a_file=gets_a_file)
    assert "printed more than 100 MB" in Messages("en").failure(caught.value.failure)


@pytest.mark.usefixtures("git_and_sh")
def test_a_cut_frees_the_disk_and_keeps_the_last_lines():
    with capture.Capture() as output:
        for script in (f"{FLOOD}; {FLOOD}; echo before", "echo after"):
            with Child(["sh", "-c", script], stdout=output.fileno()) as child:
                child.wait()
            assert output.check() > LARGEST_OUTPUT
        assert Path(f"/dev/fd/{output.fileno()}").stat().st_size < 2 * 10**6
        assert output.ends().endswith(b"x\nbefore\nafter\n")


@pytest.mark.parametrize("harness", ["command", "go"])
def test_a_program_whose_result_follows_a_flood_gets_its_score(benchwhy, repository, harness):
    if harness == "go":
        need_programs("go")
        (repository.folder / "go.mod").write_text("module example.org/flood\n")
        (repository.folder / "flood_test.go").write_text(
            'package flood\nimport ("fmt"; "strings"; "testing")\nfunc BenchmarkLog(b *testing.B) {\n'
            'if b.N > 1 { fmt.Print(strings.Repeat(strings.Repeat("x", 999) + "\\n", 120000)) }\n'
            'b.ReportMetric(5000, "ns/op") }\n'
        )
    else:
        (repository.folder / "bench.sh").write_text("yes $(printf %0999d 0) | head -n 120000; echo took 5000ns\n")
        (repository.folder / "benchwhy.toml").write_text(
            "[harness]\ncommand = 'sh bench.sh'\npatterns = ['took (?P<time>.+)']\n"
        )
    done = benchwhy(repository, "run", "--forks", "1", "--", "-test.benchtime=2x")
    assert done.case.get("score") == 5000, done.out
