"""The reports' sentences in both languages."""

import ast
import string

import pytest

from benchwhy.model.report import Noise
from benchwhy.profiler.profile_job import ASYNC_MODES
from benchwhy.text.messages import Messages
from dev.scratch import ROOT

# The codes of each call of `notice` that computes its code.
COMPUTED_CODES = [
    [f"noisy-{source.replace('_', '-')}" for source in Noise.__struct_fields__],
    [f"no-{mode}-samples" for mode in (*ASYNC_MODES, "go")],
    ["jmh-changed", "jdk-differs", "flags-differ", "machine-differs"],
    ["overlay", "overlay-build"],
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
    ("stored", "chinese"),
    [
        (
            "The fork of working tree with -Xmx1g threw.\n  Oops: {0}",
            "工作区（-Xmx1g）的 fork 抛出了异常。\n  Oops: {0}",
        ),
        ("The build of pull request 7 failed:\nThe whole log is a.log", "拉取请求 7 构建失败：\n完整日志：a.log"),
        ("0.test of merge base deadlocked.", "合并基点的 0.test 发生死锁。"),
    ],
)
def test_a_stored_failure_is_told_in_chinese(stored, chinese):
    assert (Messages("zh").translated(stored), Messages("en").translated(stored)) == (chinese, stored)
