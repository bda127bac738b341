"""What an explanation says where calls cannot be counted."""

from types import SimpleNamespace

from benchwhy.jmh.explain import call_counts, counting
from benchwhy.model.errors import UserError
from benchwhy.text.document import text_of
from benchwhy.text.messages import Messages


def test_a_failure_to_count_is_a_warning_with_its_reason(monkeypatch):
    def fail(*_):
        raise UserError("ASM cannot be had.")

    monkeypatch.setattr(call_counts, "flag", fail)
    case = SimpleNamespace(launches=[SimpleNamespace(jmh=SimpleNamespace(jdk=None))] * 2)
    counted, [warning] = counting.on_both_sides(case, [[], ["p/A.run()V"]], project=None)
    assert (counted, warning.code) == ([], "calls-not-counted")
    assert text_of(Messages("en").warning(warning)).endswith(": ASM cannot be had.")


def test_sides_without_edits_need_no_fork_and_no_warning():
    assert counting.on_both_sides(None, [[], []], project=None) == ([({}, set()), ({}, set())], [])
