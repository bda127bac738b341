"""Standard output and error: workflow commands, ASCII terminals and closed pipes."""

import os
import re
import subprocess
import sys

import pytest
from invoke import Context, Exit

from benchwhy.model.errors import Status
from benchwhy.report import terminal
from benchwhy.store import run_store
from benchwhy.system import streams
from benchwhy.tasks import wrapper
from benchwhy.text.document import Column, Table, plain
from benchwhy.text.messages import Messages
from dev.scratch import BENCHWHY
from tests.support import synthetic

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
PLANTED = "::error::planted ##[error]planted"


def commands_in(text):
    """Returns the lines that GitHub's runner would try to obey."""
    return [line for line in re.split(r"[\r\n]", text) if line.lstrip().startswith("::") or "##[" in line]


@pytest.fixture
def results(tmp_path):
    for name, score in (("基线", 100), ("head", 900)):
        (tmp_path / name).write_text("".join(f"Benchmark读-8 10 {score + step} ns/op\n" for step in range(6)))
    return tmp_path


@pytest.mark.parametrize("text", ["::a::", "x\n \t\u3000::a::", "x\r::a::", "x ###[a]", ":::a::", "a\n\n::a::"])
def test_a_command_is_broken_wherever_its_text_is_split(capsys, text):
    for split in range(len(text)):
        with streams.guarded():
            sys.stdout.write(text[:split])
            sys.stdout.write(text[split:])
        assert commands_in(capsys.readouterr().out) == []


def test_other_colons_stay(capsys):
    with streams.guarded():
        print(*"Pool::get ## [a]\n: x::y", sep="")
    assert capsys.readouterr().out == "Pool::get ## [a]\n: x::y\n"


def test_a_wrapped_cell_begins_no_command(capsys, tmp_path):
    with streams.guarded():
        terminal.show([Table([Column("Name")], [[plain("x" * 195 + " ::error::planted")]])], tmp_path, Messages("en"))
    printed = capsys.readouterr().out
    assert "\n: :error::planted" in printed
    assert commands_in(printed) == []


@pytest.mark.parametrize("task", ["run", "list"])
def test_a_benchmarks_text_is_no_command(benchwhy, repository, task):
    (repository.folder / "bench.sh").write_text('echo "$1"; exit 1')
    (repository.folder / "benchwhy.toml").write_text(
        f'[harness]\ncommand = "sh bench.sh {{text}}"\nparams = {{ text = ["a\\n{PLANTED}"] }}\n'
    )
    done = benchwhy(repository, task)
    assert "planted" in done.out
    assert commands_in(done.out + done.err) == []


def test_announce_gives_its_own_annotation_alone(benchwhy, tmp_path):
    run_store.save(
        tmp_path, synthetic.run(synthetic.case("A.run", [], params={"text": PLANTED}, failure=f"It threw.\n{PLANTED}"))
    )
    [annotation] = commands_in(benchwhy(tmp_path, "announce", "--input", tmp_path).out)
    assert annotation.startswith("::error title=benchwhy%3A A.run")
    assert "##[" not in annotation


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_ascii_terminal(benchwhy, results, language):
    done = benchwhy(results, "diff", "--base", "基线", "--head", "head", "--lang", language, env=ASCII)
    assert done.status == 3, done.err
    assert done.out.isascii()
    assert done.report["sides"][0]["name"] == "基线"


def test_a_run_in_an_ascii_locale(benchwhy, command):
    done = benchwhy(command, "run", "--forks", "1", "--lang", "zh", "--", "读", env=ASCII)
    assert done.status == 0, done.err


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("compare", "--base", "main", "--head", "slower", "--param", "size=1", "--output", "out"), 3),
        (("list",), 0),
        (("--help",), 0),
        (("compare", "--base", "missing"), 2),
        (("mistyped",), 2),
    ],
)
def test_closed_pipes_change_no_status(command, arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        assert subprocess.call([*BENCHWHY, *arguments], cwd=command.folder, stdout=closed, stderr=closed) == status
    assert (command.folder / "out/report.html").exists() == ("out" in arguments)


def test_a_lack_of_memory_is_one_sentence(capsys):
    @wrapper.task("greedy", ())
    def greedy(_flags):
        """Ask for more memory than any machine has."""
        bytearray(2**62)

    with pytest.raises(Exit) as ended:
        greedy(Context())
    assert ended.value.code == Status.BAD_INPUT
    assert capsys.readouterr().err.startswith("benchwhy: it ran out of memory.")


def test_a_jmh_option_after_a_switch(benchwhy, tmp_path):
    done = benchwhy(tmp_path, "compare", "--explain", "-f", "1")
    assert done.status == 2
    assert "JMH's options go after `--`" in done.err


@pytest.mark.parametrize("text", ["a = " + "[" * 5000 + "]" * 5000, f"[build.properties{'.a' * 2000}]"], ids=len)
def test_deeply_nested_settings(benchwhy, tmp_path, text):
    (tmp_path / "benchwhy.toml").write_text(text)
    done = benchwhy(tmp_path, "list")
    assert done.status == 2
    assert "nested too deeply" in done.err
