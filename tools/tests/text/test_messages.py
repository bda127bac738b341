"""The reports' sentences in both languages."""

import ast
import json
import string

import pytest

from benchwhy.analysis import summary
from benchwhy.model.notices import Failure, notice
from benchwhy.model.report import Noise
from benchwhy.profiler.profile_job import ASYNC_MODES
from benchwhy.report import publish
from benchwhy.text.document import text_of
from benchwhy.text.messages import Messages
from dev.scratch import ROOT
from tests.support import synthetic

# The codes of each call of `notice` that computes its code.
COMPUTED_CODES = [
    [f"noisy-{source.replace('_', '-')}" for source in Noise.__struct_fields__],
    [f"no-{mode}-samples" for mode in (*ASYNC_MODES, "go")],
    ["jmh-changed", "jdk-differs", "flags-differ", "machine-differs"],
    ["overlay", "overlay-build"],
    ["project-flags", "project-options", "flags-left-out", "launcher-not-followed"],
    ["no-control", "control-differs", "noisy-control"],
]


def test_both_languages_have_every_sentence_with_the_same_facts():
    def facts(language):
        sentences = Messages(language).sentences.items()
        return {key: {name for _, name, _, _ in string.Formatter().parse(text) if name} for key, text in sentences}

    assert facts("zh") == facts("en")


def test_every_warning_has_a_sentence_and_every_sentence_a_warning():
    nodes = (
        node for file in (ROOT / "tools/benchwhy").rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))
    )
    codes = [node.args[0] for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "notice"]
    computed = [ast.unparse(code) for code in codes if not isinstance(code, ast.Constant)]
    assert len(computed) <= len(COMPUTED_CODES), "Add the new call's codes to COMPUTED_CODES."
    given = {code.value for code in codes if isinstance(code, ast.Constant)}.union(*COMPUTED_CODES)
    assert {f"warning.{code}" for code in given} == {
        key for key in Messages("en").sentences if key.startswith("warning.")
    }


@pytest.mark.parametrize(
    ("failure", "chinese"),
    [
        (
            Failure("threw", {"name": "The fork of working tree with -Xmx1g"}, "  Oops: {0}"),
            "工作区（-Xmx1g）的 fork 抛出了异常。\n  Oops: {0}",
        ),
        (Failure("build", {"name": "pull request 7"}, log="a.log"), "拉取请求 7 构建失败：\n完整日志：a.log"),
        (Failure("deadlocked", {"name": "0.test of merge base"}), "合并基点的 0.test 发生死锁。"),
    ],
)
def test_a_failure_is_told_in_chinese(failure, chinese):
    assert Messages("zh").failure(failure) == chinese


def test_a_failure_that_was_stored_as_text_stays_as_it_is():
    stored = "The fork of main threw."
    assert Messages("zh").failure(stored) == stored
    assert stored in text_of(Messages("zh").warning(notice("not-traced", reason=stored)))


def test_a_warnings_failure_is_in_the_reports_language_and_in_english_in_json(tmp_path):
    failure = Failure("threw", {"name": "The fork of main"})
    run = synthetic.run(synthetic.case("a.B.c", synthetic.around(0)))
    run.notices = [notice("not-traced", failure)]
    publish.publish(run, tmp_path, quiet=True)
    assert "main 的 fork 抛出了异常。" in text_of(Messages("zh").warning(summary.summarise(run).warnings[0]))
    written = json.loads((tmp_path / "report.json").read_bytes())
    assert written["warnings"][0] == {"code": "not-traced", "facts": {"reason": "The fork of main threw."}}
