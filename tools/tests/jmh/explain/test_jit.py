"""Which of the JIT's decisions are reported, from made-up logs and samples."""

from collections import Counter

import pytest

from benchwhy.jmh.explain.causes import fork_decisions, jit
from benchwhy.jmh.explain.causes.compilation_log import Call, Compilation, CompilationLog
from tests.support import profiles

INLINED = Call("p.B.run", "p.A.read", 310, True, False, "inline (hot)")
CALLED = Call("p.B.run", "p.A.read", 382, False, False, "hot method too big")


def fork(weights, *calls, eliminated=(), allocated=None, bytes_per_operation=0, **log):
    compilations, alloc = [Compilation(list(calls), set(eliminated))], profiles.samples(allocated or {})
    log = CompilationLog(compilations, **log)
    return fork_decisions.of_fork(profiles.samples(weights), alloc, bytes_per_operation, log, profiles.is_own)


GOOD, BAD = fork({"B.run A.read/i": 50, "B.run": 50}, INLINED), fork({"B.run A.read": 50, "B.run": 50}, CALLED)


def decisions(base, head, flags=(), slow=1):
    return [finding.decision for finding in jit.differing([base, head], flags, slow=slow)]


def test_a_method_that_grew_past_the_limit():
    [found] = decisions([GOOD] * 8, [BAD] * 8)
    assert (found.kind, found.method, found.caller, found.reason) == ("inlining", "p.A.read", "p.B.run", CALLED.reason)
    assert (found.base_bytes, found.head_bytes, found.limit) == (310, 382, 325)
    assert (found.base_forks, found.base_total, found.head_forks, found.head_total) == (0, 8, 8, 8)


@pytest.mark.parametrize("pairs", range(2, 7))
def test_a_warning_stands_in_for_a_decision_that_too_few_pairs_cannot_show(pairs):
    warnings = [(each.code, each.facts) for each in jit.notices(pairs)]
    assert warnings == ([("few-pairs-for-jit", {"pairs": pairs, "least": 4})] if pairs < 4 else [])
    assert bool(decisions([GOOD] * pairs, [BAD] * pairs)) != bool(warnings)


def test_the_limit_follows_the_flags_and_a_speed_up_is_seen_in_the_base():
    [found] = decisions([BAD] * 4, [GOOD] * 4, ["-XX:FreqInlineSize=350"], slow=0)
    assert (found.base_forks, found.head_forks, found.limit) == (4, 0, 350)


@pytest.mark.parametrize(
    ("base", "head"), [([BAD] * 8, [BAD] * 8), ([GOOD] * 3, [BAD] * 3), ([GOOD, BAD] * 4, [BAD] * 8)]
)
def test_a_decision_that_does_not_differ_consistently_is_left_out(base, head):
    assert decisions(base, head) == []


def test_a_cold_call_is_left_out():
    assert decisions([GOOD] * 8, [fork({"B.run A.read": 1, "B.run": 999}, CALLED)] * 8) == []


def test_a_call_that_became_megamorphic():
    virtual = Call("p.B.run", "p.I.read", 0, False, True, "virtual call")
    [found] = decisions([GOOD] * 4, [fork({"B.run C.read": 20, "B.run itable_stub": 30, "B.run": 50}, virtual)] * 4)
    assert (found.kind, found.method, found.caller) == ("megamorphic", "p.I.read", "p.B.run")


@pytest.mark.parametrize("allocated", [{"B.run A.read p.Pair": 9}, None], ids=["sampled", "as on JDK 8"])
def test_an_object_that_now_escapes(allocated):
    weights = {"B.run A.read/i": 100}
    base = fork(weights, INLINED, eliminated=[("p.A.read", "p.Pair")])
    [found] = decisions([base] * 4, [fork(weights, INLINED, allocated=allocated, bytes_per_operation=24)] * 4)
    assert (found.kind, found.method, found.type, found.allocated) == ("escape", "p.A.read", "p.Pair", 24)


def test_a_new_allocation_is_no_decision_of_the_jit():
    head = fork({"B.run A.read/i": 100}, INLINED, allocated={"B.run A.read p.Pair": 9}, bytes_per_operation=24)
    assert decisions([GOOD] * 4, [head] * 4) == []


@pytest.mark.parametrize(("size", "kind"), [(8000, "tier"), (8001, "too-large")])
def test_a_method_that_stays_in_the_interpreter(size, kind):
    [found] = decisions([GOOD] * 4, [fork({"B.run A.read/0": 100}, sizes={"p.A.read": size})] * 4)
    assert (found.kind, found.method) == (kind, "p.A.read")


@pytest.mark.parametrize(("count", "kinds"), [(3, ["tier"]), (40, ["deoptimisation"])])
def test_only_repeated_deoptimisation_counts(count, kinds):
    head = fork({"B.run A.read/1": 100}, deoptimisations={"p.A.read": Counter(unstable_if=count)})
    assert [found.kind for found in decisions([GOOD] * 4, [head] * 4)] == kinds
