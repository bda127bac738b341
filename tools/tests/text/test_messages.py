"""The reports' sentences in both languages."""

import re
import string

import pytest

from benchwhy.text.messages import Messages
from dev.scratch import ROOT


def test_both_languages_have_every_sentence_with_the_same_facts():
    def facts(language):
        sentences = Messages(language).sentences.items()
        return {key: {name for _, name, _, _ in string.Formatter().parse(text) if name} for key, text in sentences}

    assert facts("zh") == facts("en")


def test_every_warning_has_a_sentence():
    source = "".join(file.read_text() for file in (ROOT / "tools/benchwhy").rglob("*.py"))
    codes = {f"warning.{code}" for code in re.findall(r'notice\("([\w-]+)"', source)}
    assert len(codes) > 8
    assert codes <= Messages("en").sentences.keys()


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
