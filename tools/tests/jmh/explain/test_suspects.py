"""Who is blamed in simulated profiles."""

import numpy as np
import pytest

from benchwhy.analysis import hotspots
from benchwhy.jmh.explain.causes import attribution, gains, renames, suspects
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.jit import Finding
from benchwhy.jvm import stacks
from benchwhy.model.findings import JitDecision
from tests.support import profiles
from tests.support.profiles import BASE, WORKER

MORE_IN_LEAF = BASE | {"B.run A.warm A.leaf": 400}


def explain(head, base=BASE, allocated=None, edits=None, findings=(), **options):
    ranking = suspects.rank(profiles.pairs(head, base, allocated, **options), edits or Edits(), findings)
    return [candidate.suspect for candidate in ranking.candidates]


def names(found):
    return [suspect.method for suspect in found]


def test_six_per_cent_in_a_method_that_is_not_the_hottest():
    [suspect] = explain(BASE | {"B.run A.warm A.leaf": 160})
    assert (suspect.method, suspect.cause, suspect.doubtful) == ("p.A.leaf", "cpu", False)
    assert suspect.nanos.low < 60 < suspect.nanos.high


def test_a_change_spread_over_everything_is_shared_out():
    found = explain({path: 1.5 * nanos for path, nanos in BASE.items()})
    assert (found[0].method, round(found[0].share, 1)) == ("p.A.hot", 0.6)
    assert sum(suspect.share for suspect in found) <= 1


def test_two_callees_of_one_name_are_counted_apart():
    calls = {("p.A.run", "get"): 24, ("p.A.run", "p.B.get"): 12, ("p.A.run", "java.util.Map.get"): 12}
    edits = Edits(calls=(calls, calls))
    assert (edits.counts("p.A.run", "p.B.get"), edits.counts("p.A.run", "java.util.HashMap.get")) == ((12, 12), None)


def test_an_edited_caller_is_named_with_the_callee_that_it_calls_more():
    calls = ({("p.A.warm", "leaf"): 1}, {("p.A.warm", "leaf"): 4})
    [suspect] = explain(MORE_IN_LEAF, edits=Edits({"p.A.warm", "p.B.run"}, calls=calls))
    [callee] = suspect.callees
    assert (suspect.method, callee.method, callee.base_calls, callee.head_calls) == ("p.A.warm", "p.A.leaf", 1, 4)
    assert suspect.share == pytest.approx(1, abs=0.05)
    assert callee.amount == pytest.approx(300, rel=0.05)


@pytest.mark.parametrize(("entries", "named"), [(4, "p.A.warm"), (1, "p.A.leaf")])
def test_counts_tell_more_calls_of_an_edited_method_from_slower_ones(entries, named):
    edits = Edits({"p.A.warm", "p.A.leaf"}, calls=({("p.A.leaf", ""): 1}, {("p.A.leaf", ""): entries}))
    assert names(explain(MORE_IN_LEAF, edits=edits)) == [named]


@pytest.mark.parametrize(
    ("edits", "named"),
    [
        (Edits({"p.A.<init>"}, is_complete=True), "p.A.<init>"),
        (Edits({"p.A.<init>"}), "p.A.leaf"),
        (Edits({"p.A.<init>"}, added={"p.Key.hashCode"}, is_complete=True), "p.A.leaf"),
        (Edits({"p.A.<init>"}, others={"table.csv"}, is_complete=True), "p.A.leaf"),
        (Edits({"p.A.<init>", "p.A.hot"}, is_complete=True), "p.A.leaf"),
    ],
)
def test_an_edit_off_the_stacks_is_named_only_if_nothing_else_can_be_the_cause(edits, named):
    [suspect] = explain(MORE_IN_LEAF, edits=edits)
    assert (suspect.method, suspect.indirect) == (named, named != "p.A.leaf")


def test_a_large_change_on_a_loaded_machine_always_gets_an_answer():
    head = BASE | {"B.run A.warm": 1950}
    firsts = [explain(head, count=3, seed=seed, noise=0.3)[0] for seed in range(30)]
    assert set(names(firsts)) == {"p.A.warm"}
    assert any(suspect.doubtful for suspect in firsts)


def test_an_edit_that_stops_its_own_inlining_pays_for_the_code_around_the_call():
    decision = JitDecision("inlining", "p.A.leaf", "hot method too big", 0, 9, 9, 9, base_bytes=310, head_bytes=382)
    finding = Finding(decision, ("p.B.run", "p.A.warm", "p.A.leaf"), ("p.B.run", "p.A.warm"))
    base = {"B.run A.hot/i": 600, "B.run A.warm/i": 250, "B.run A.warm/i A.leaf": 100}
    head = base | {"B.run A.hot/i": 900, "B.run A.warm/i": 500}
    [suspect] = explain(head, base, edits=Edits({"p.B.run", "p.A.leaf"}), findings=[finding])
    assert (suspect.method, suspect.jit) == ("p.A.leaf", [decision])


def test_an_edit_that_invalidates_code_pays_for_all_of_it():
    finding = Finding(JitDecision("deoptimisation", "p.A.hot", "call_site_target_value", 0, 9, 9, 9), ("p.A.hot",))
    edits = Edits({"p.B.run", "p.A.leaf"}, calls=({}, {("p.A.leaf", "setTarget"): 0}))
    assert names(explain(BASE | {"B.run A.hot": 900}, edits=edits, findings=[finding])) == ["p.A.leaf"]


def test_an_edited_caller_does_not_pay_for_a_megamorphic_call_below_it():
    finding = Finding(JitDecision("megamorphic", "p.I.leaf", "virtual call", 0, 9, 9, 9), ("p.B.run", "p.A.warm"))
    assert names(explain(MORE_IN_LEAF, edits=Edits({"p.B.run"}), findings=[finding])) == ["p.A.warm"]


@pytest.mark.parametrize(
    ("below", "cause"),
    [
        ("java.util.regex.Pattern.compile", "cpu"),
        ("org.library.call", "cpu"),
        ("java.lang.Thread.sleep", "wait"),
        ("ObjectMonitor::enter", "lock"),
        ("java.lang.Object.hashCode ObjectSynchronizer::FastHashCode", "cpu"),
        ("java.util.concurrent.locks.ReentrantLock.lock java.Unsafe.park", "lock"),
        ("MemAllocator::allocate", "alloc"),
    ],
)
def test_cost_below_the_project_is_charged_to_the_caller(below, cause):
    [suspect] = explain(BASE | {f"B.run A.warm {below}": 200})
    assert (suspect.method, suspect.cause) == ("p.A.warm", cause)


def test_new_bytes_make_the_cause_allocation():
    ranking = suspects.rank(profiles.pairs(BASE | {"B.run A.warm": 400}, allocated={"B.run A.warm": 2000}), Edits())
    assert [candidate.suspect.cause for candidate in ranking.candidates] == ["alloc"]
    shifts = ranking.shifts(gains.allocated, in_bytes=True)
    assert [(shift.method, shift.change.estimate) for shift in shifts] == [("p.A.warm", 2000)]


def test_a_pause_is_charged_to_whoever_filled_the_heap():
    [suspect] = explain(BASE | {"B.run A.hot SafepointSynchronize::block": 200}, allocated={"B.run A.warm": 99})
    assert (suspect.method, suspect.cause) == ("p.A.warm", "gc")


def test_a_lambda_counts_for_the_method_that_it_is_written_in():
    [suspect] = explain(BASE | {"B.run A.lambda$warm$3": 300}, BASE | {"B.run A.lambda$warm$0": 100})
    assert suspect.method == "p.A.warm"


def test_a_renamed_method_is_blamed_only_for_what_it_added():
    head = {path.replace("hot", "heated"): nanos for path, nanos in BASE.items()} | {"B.run A.heated": 800}
    [suspect] = explain(head, edits=Edits({"p.A.heated", "p.B.run"}, new_names={"p.A.hot": "p.A.heated"}))
    assert (suspect.method, suspect.renamed_from) == ("p.A.heated", "p.A.hot")
    assert suspect.nanos.low < 200 < suspect.nanos.high


def test_only_like_code_counts_as_renamed():
    removed = {"p.A.sum": "abcdefghijkl", "p.A.sort": "mnopqrstuvwx", "p.A.size": "abc", "p.A.first": "xyz"}
    added = {"p.A.total": "abcdefghijkZ", "p.A.order": "mnZZZZZZZZwx", "p.A.count": "abc", "q.A.first": "xyz"}
    assert renames.match(removed, added) == {"p.A.sum": "p.A.total", "p.A.first": "q.A.first"}


def test_an_extracted_method_is_not_blamed():
    head = BASE | {"B.run A.hot": 100, "B.run A.hot A.part": 500, "B.run A.warm": 350}
    assert names(explain(head, edits=Edits({"p.A.hot", "p.A.warm"}, added={"p.A.part"}))) == ["p.A.warm"]


def test_new_work_is_blamed_with_the_new_methods_that_it_calls():
    head = BASE | {"B.run A.hot A.check": 50, "B.run A.hot A.check A.part": 250}
    [suspect] = explain(head, edits=Edits({"p.A.hot"}, added={"p.A.check", "p.A.part"}))
    assert (suspect.method, names(suspect.callees)) == ("p.A.check", ["p.A.part"])


def test_a_replaced_method_costs_only_the_difference():
    head = {path.replace("leaf", "other"): nanos for path, nanos in MORE_IN_LEAF.items()}
    [suspect] = explain(head, edits=Edits({"p.A.warm"}, added={"p.A.other"}, removed={"p.A.leaf"}))
    assert (suspect.method, round(suspect.share, 1), names(suspect.callees)) == (
        "p.A.warm",
        1,
        ["p.A.other", "p.A.leaf"],
    )
    assert sum(callee.amount for callee in suspect.callees) == pytest.approx(suspect.nanos.estimate, rel=0.1)


def test_a_stack_that_vanished_explains_a_speed_up():
    [suspect] = explain({path: nanos for path, nanos in BASE.items() if "leaf" not in path})
    assert suspect.method == "p.A.leaf"
    assert suspect.nanos.high < 0


def explain_threads(costs, stacks_of):
    """`stacks_of(side)` gives collapsed stacks without their weights, and how many samples each is due."""
    rng = np.random.default_rng(0)

    def one(side):
        wall = stacks.parse("\n".join(f"{stack} {rng.poisson(due)}" for stack, due in stacks_of(side).items()))
        return attribution.of_time(wall, [], np.multiply(costs[side], rng.lognormal(0, 0.005)), 0, profiles.is_own)

    return [lead.suspect.method for lead in suspects.rank([(one(0), one(1)) for _ in range(9)], Edits()).candidates]


def test_only_the_member_of_a_group_that_slowed_is_named():
    members = {f"{WORKER.replace('run_avgt', f'{name}_avgt')};p.B.{name}_[j]": 2500 for name in ("write", "read")}
    assert explain_threads([[50, 5], [50, 10]], lambda _: members) == ["p.B.write"]


@pytest.mark.parametrize(("polls", "named"), [((2500, 2500), ["p.B.run"]), ((0, 5000), ["p.Poller.poll", "p.B.run"])])
def test_a_background_thread_is_named_only_if_it_got_busier(polls, named):
    def stacks_of(side):
        return {f"{WORKER};p.B.run_[j]": 2500, "[poller tid=9];p.Poller.poll_[j]": polls[side]}

    assert explain_threads([[100], [130]], stacks_of) == named


def test_a_fixture_is_outside_the_measured_time():
    found = profiles.fork({"B.run": 100, "B.setUp A.fill": 900}, np.random.default_rng(0))
    assert set(attribution.by_method(found.parts)) == {"p.B.run"}


def test_rankings_leave_out_jmh_and_idle_threads():
    idle = "[Finalizer tid=3];java.lang.Object.wait_[0] 5000\n[main tid=1];org.openjdk.jmh.runner.Runner.run_[0] 5000"
    rankings = hotspots.rankings(hotspots.relevant(profiles.samples(BASE) + stacks.parse(idle), "wall"), "wall")
    assert [(row.name, row.share) for row in rankings["self"][:2]] == [("p.A.hot", 0.6), ("p.A.warm", 0.25)]
    assert [(row.name, row.share) for row in rankings["total"][:3]] == [
        ("p.B.run", 1),
        ("p.A.hot", 0.6),
        ("p.A.warm", 0.35),
    ]
