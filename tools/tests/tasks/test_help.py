"""A task's help, and how soon and in which language a mistyped flag is refused."""

import re
import sys

import pytest

from benchwhy import ns
from benchwhy.cli import main
from dev.manual import reference


@pytest.fixture
def help_of(monkeypatch, capsys):
    def read(task):
        monkeypatch.setattr(sys, "argv", ["benchwhy", task, "--help"])
        monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
        with pytest.raises(SystemExit, match="0"):
            main()
        return capsys.readouterr().out

    return read


@pytest.mark.parametrize("task", sorted(ns.task_names))
def test_help_has_each_flag_once_with_its_placeholder_and_text(help_of, task):
    rows = re.findall(r"^  (--[a-z-]+) (\S*) +(.*)$", help_of(task), re.MULTILINE)
    assert sorted(flag for flag, _, _ in rows) == sorted(reference.flags_of(task))
    switches = {f"--{flag.name.replace('_', '-')}" for flag in ns[task].get_arguments() if not flag.takes_value}
    for flag, placeholder, text in rows:
        assert re.fullmatch("" if flag in switches else r"[A-Z=,./\[\]]+", placeholder), flag
        assert text, flag


def test_flags_stand_under_their_headings(help_of):
    sections = dict(re.findall(r"^(\w+):\n((?:  .*\n)+)", help_of("compare"), re.MULTILINE))
    assert "--base REF " in sections["Input"]
    assert "--budget TIME " in sections["Measurement"]
    assert "--head-env NAME=VALUE " in sections["Variants"]
    assert "History" not in sections


@pytest.mark.parametrize(
    "task", ["compare", "run", "scale", "profile", "explain", "bisect", "diff", "report", "history"]
)
def test_a_main_task_has_an_example_with_real_flags(help_of, task):
    [example] = re.findall(rf"^Example: (benchwhy {task} .*)$", help_of(task), re.MULTILINE)
    assert list(reference.of_commands(example)) == []


def test_invokes_help_has_the_placeholders_and_the_example(benchwhy, tmp_path):
    (tmp_path / "tasks.py").write_text("from benchwhy import ns\n")
    printed = benchwhy(tmp_path, "--help", "bisect", command=[sys.executable, "-m", "invoke"]).out
    assert re.search(r"--good +REF: A ref", printed)
    assert "Example: benchwhy bisect" in printed
    assert "STRING" not in printed


@pytest.mark.parametrize(
    "line",
    [
        "compare --pairs 0",
        "run --forks 0",
        "scale --over size --pairs 0",
        "explain --pairs 1",
        "profile --pr 0",
        "bisect --good main --budget 0",
        "diff --threshold 0",
        "report --param 0",
        "history --threshold 0",
        "announce --comment 0",
        "build --pr 0",
        "list --pr 0",
        "doctor --pairs 2",
    ],
)
def test_a_bad_flag_is_refused_before_numpy_and_scipy_are_imported(benchwhy, tmp_path, line):
    # With another harness than JMH, no JDK is needed.
    (tmp_path / "benchwhy.toml").write_text('[harness]\ncommand = "true"\n')
    task, *flags = line.split()
    refused = benchwhy(tmp_path, task, *flags, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert refused.status == 2
    assert f"benchwhy: {flags[-2]} must" in refused.err
    imported = {row.rpartition("|")[2].strip() for row in refused.err.splitlines()}
    assert "benchwhy.runner.request" in imported
    assert not imported & {"numpy", "scipy"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("comprae --lang zh", "没有名为 'comprae' 的任务。是不是想写 compare？"),
        ("compare --treshold 3 --lang=zh", "此任务没有选项 '--treshold'"),
        ("compare --lang zh -f 1", "JMH 的选项要写在 `--` 之后"),
        ("compare --lang zh --build-java", "--build-java 需要一个值"),
        ("compare --lang zh --shard 4/3", "--shard 必须是 I/N 的形式"),
        ("compare --lang zh --pairs 8 --pairs=2", "--pairs 只能指定一次"),
        ("compare --treshold 3 -- --lang zh", "'--treshold' is not a flag of this task"),
    ],
)
def test_a_mistake_is_refused_in_the_language_of_the_command_line(benchwhy, tmp_path, line, message):
    refused = benchwhy(tmp_path, *line.split())
    assert refused.status == 2
    assert message in refused.err
