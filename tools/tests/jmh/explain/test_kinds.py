"""The cause that frames, allocation and the JIT's decisions give to a method's cost."""

from typing import get_args

import pytest

from benchwhy.jmh.explain.causes import kinds
from benchwhy.jvm.stacks import Frame
from benchwhy.model.findings import Cause
from benchwhy.text.messages import Messages

PARK = "jdk.internal.misc.Unsafe.park"
LOCK = "java.util.concurrent.locks.ReentrantLock.lock"


def test_every_cause_has_a_kind_and_a_word():
    worded = {key.removeprefix("cause.") for key in Messages("en").sentences if key.startswith("cause.")}
    assert {kind.cause for kind in kinds.KINDS} == set(get_args(Cause)) == worded


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "cpu"),
        (["ObjectSynchronizer::FastHashCode"], "cpu"),
        ([PARK], "wait"),
        ([LOCK, PARK], "lock"),
        ([LOCK, "SafepointSynchronize::block"], "gc"),
        (["OptoRuntime::new_array_C"], "alloc"),
        (["itable stub"], "jit"),
    ],
)
def test_the_first_kind_that_matches_the_frames_counts(names, cause):
    assert kinds.of_frames([Frame(name, 0, "") for name in names]) == cause


@pytest.mark.parametrize(
    ("cause", "decisions", "share_in_edits", "expected"),
    [
        ("cpu", set(), 0, "cpu"),
        ("cpu", {"inlining"}, 0.4, "jit"),
        ("cpu", {"inlining"}, 0.6, "cpu"),
        ("alloc", {"inlining"}, 0, "alloc"),
        ("alloc", {"escape"}, 0, "jit"),
        ("lock", {"escape"}, 0, "lock"),
        ("cpu", {"too-large"}, 1, "jit"),
    ],
)
def test_a_decision_is_the_cause_unless_the_edited_lines_have_the_cost(cause, decisions, share_in_edits, expected):
    assert kinds.with_decisions(cause, decisions, share_in_edits) == expected
