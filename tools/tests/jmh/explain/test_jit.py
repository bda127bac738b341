"""Which of the JIT's decisions are reported, from made-up logs and samples."""

from collections import Counter

import pytest

from benchwhy.jmh.explain.causes import compilation_log, fork_decisions, jit
from benchwhy.jmh.explain.causes.compilation_log import Call, Compilation, CompilationLog
from benchwhy.jvm import stacks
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


def log_of(root, callee, *endings):
    """Return the log of one task of C2, in each of whose attempts a call is not inlined."""
    (root_class, root_name), (callee_class, callee_name) = root.split(), callee.split()
    declarations = [
        f"<klass id='1' name='{root_class}'/>",
        f"<method id='2' holder='1' name='{root_name}' bytes='9'/>",
        f"<klass id='3' name='{callee_class}'/>",
        f"<method id='4' holder='3' name='{callee_name}' bytes='400'/>",
    ]
    attempt = ["<parse method='2'>", "<call method='4'/>", "<inline_fail reason='hot method too big'/>", "</parse>"]
    opening = ["<compilation_log thread='1'>", "<start_compile_thread name='C2 CompilerThread0'/>"]
    task = [f"<task compile_id='7' method='{root} ()V'>", *declarations]
    return "\n".join([*opening, *task, *(line for ending in endings for line in (*attempt, ending))])


SUCCESS = "<task_done success='1'/>"
RETRY = "<failure reason='retry without escape analysis'/>"


@pytest.mark.parametrize("lambda_class", ["L$$Lambda$4", "L$$Lambda"], ids=["JDK 17", "JDK 25"])
def test_a_lambda_that_is_too_big_is_found_whatever_its_class_is_called(lambda_class):
    text = log_of(f"p.{lambda_class}/0x00007f1 applyAsInt", "p.L lambda$run$0", SUCCESS)
    wall = profiles.samples({f"L.run {lambda_class}.applyAsInt L.lambda$run$0": 100})
    [found], warnings = jit.of_lone_fork(wall, text, [], profiles.is_own)
    assert (found.kind, found.method, found.reason, warnings) == ("inlining", "p.L.run", "hot method too big", [])


@pytest.mark.parametrize(("root", "expected"), [("p.B_run_jmhTest.run_avgt_jmhStub", 1), ("p.Other.run", 0)])
def test_a_worker_of_any_executor_is_known_by_its_stack(root, expected):
    wall = stacks.parse(f"[ForkJoinPool-1-worker-1 tid=7];{root}_[0];p.B.run_[j];p.A.read_[j] 100")
    found, _ = jit.of_lone_fork(wall, log_of("p.B run", "p.A read", SUCCESS), [], profiles.is_own)
    assert len(found) == expected


def test_an_attempt_that_c2_repeats_is_no_failure_and_does_not_count():
    log = compilation_log.parse(log_of("p.B run", "p.A read", RETRY, SUCCESS), {"p.B.run"})
    assert (log.failures, [len(each.calls) for each in log.compilations]) == ({}, [1])


def test_the_last_attempt_gives_the_reason_for_a_failure():
    text = log_of("p.B run", "p.A read", RETRY, "<failure reason='out of nodes'/>\n<task_done success='0'/>")
    log = compilation_log.parse(text, {"p.B.run"})
    assert (log.failures, log.compilations) == ({"p.B.run": "out of nodes"}, [])


def test_forks_of_which_c2_compiled_nothing_get_a_warning():
    assert [each.code for each in jit.without_c2([CompilationLog(), CompilationLog()])] == ["no-c2"]
    assert jit.without_c2([CompilationLog(), CompilationLog([Compilation()])]) == []
