"""Today's reports on what is in released/. `UPDATE_GOLDEN=1 pytest` on this file rewrites golden/."""

import difflib
import os
import re

import pytest

from tests.support import TESTS
from tests.support.released_runs import RELEASED, STATUSES, run_task

GOLDEN = TESTS / "golden"
WITH_EXPORTS = {"compare", "deadlock", "diff", "failed-case", "interrupted-jmh", "one-sided", "run", "scale"}
WITH_TERMINAL_TEXT = {"bisect", "compare", "explain", "failed-case", "profile-cpu", "run", "scale"}
each_language = pytest.mark.parametrize("language", ["en", "zh"])


@pytest.fixture(autouse=True)
def fixed_terminal(monkeypatch):
    for name in ("NO_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "UNICODE_VERSION"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100", "LINES": "40"}.items():
        monkeypatch.setenv(name, value)


def terminal_text(outcome):
    """Return what a task printed, without colours and with a fixed name for its folder."""
    return re.sub(r"\x1b\[[\d;]*m", "", outcome.printed).replace(str(outcome.folder), "OUTPUT")


def file_text(outcome, name):
    return (outcome.folder / name).read_bytes().decode()


def rounded(text):
    """Return text with nine significant digits in its long numbers, whose last digits depend on the machine."""
    return re.sub(r"\d+\.\d{7,}(e-?\d+)?", lambda number: f"{float(number[0]):.9g}", text)


def check(folder, texts):
    """Fail with a diff of each text that differs from the golden file of its name."""
    diff = []
    for name, text in texts.items():
        file = GOLDEN / folder / name
        if os.environ.get("UPDATE_GOLDEN") == "1":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
        golden = file.read_bytes().decode() if file.exists() else ""
        lines = (side.replace("\r", "\\r").split("\n") for side in (golden, text))
        diff += difflib.unified_diff(*lines, f"golden/{folder}/{name}", "today", lineterm="")
    if diff:
        pytest.fail("\n".join([*diff, "", "If the change is meant, run again with UPDATE_GOLDEN=1."]), pytrace=False)


@each_language
@pytest.mark.parametrize("name", STATUSES)
def test_the_reports_on_a_stored_run_are_the_golden_ones(tmp_path, name, language):
    outcome = run_task(tmp_path, "report", "--input", RELEASED / name, "--lang", language)
    texts = {f"report.{language}.md": file_text(outcome, "report.md")}
    if name in WITH_TERMINAL_TEXT:
        texts[f"terminal.{language}.txt"] = terminal_text(outcome)
    if name in WITH_EXPORTS:
        texts[f"junit.{language}.xml"] = file_text(outcome, "junit.xml")
    if name in WITH_EXPORTS and language == "en":
        texts["results.csv"] = rounded(file_text(outcome, "results.csv"))
    check(name, texts)


@each_language
@pytest.mark.parametrize("name", ["history", "history-step"])
def test_the_reports_on_a_stored_history_are_the_golden_ones(tmp_path, name, language):
    outcome = run_task(tmp_path, "history", "--input", RELEASED / name, "--lang", language)
    report, terminal = file_text(outcome, "report.md"), terminal_text(outcome)
    check(name, {f"report.{language}.md": report, f"terminal.{language}.txt": terminal})
