"""Explanations of simulated profiles, in which each side gets about as many samples whatever it costs."""

import numpy as np
import pytest

from benchwhy.analysis import attribution, hotspots, suspects
from benchwhy.jvm import stacks

WORKER = "[p.B.run-jmh-worker-1 tid=7];java.lang.Thread.run_[0];p.jmh_generated.B_run_jmhTest.run_avgt_jmhStub:9_[j]"
BASE = {"B.run A.hot": 600, "B.run A.warm": 250, "B.run A.warm A.leaf": 100, "B.run": 50}


def frames(path):
    return ";".join(
        name if "::" in name else f"{'' if name.islower() or name.startswith('java') else 'p.'}{name}:5_[j]"
        for name in path.split()
    )


def samples(weights):
    return stacks.parse("\n".join(f"{WORKER};{frames(path)} {weight}" for path, weight in weights.items()))


def account(nanos, rng, allocated=None):
    whole = sum(nanos.values())
    counts = dict(zip(nanos, rng.multinomial(2500, np.divide(list(nanos.values()), whole)), strict=True))
    alloc = samples({f"{path} byte[]": size for path, size in (allocated or {}).items()})
    cost = whole * rng.lognormal(0, 0.007)
    return attribution.break_down(
        samples(counts), alloc, [cost], sum((allocated or {}).values()), lambda at: at.name[:2] == "p."
    )


def explain(head, base=BASE, seed=0, allocated=None):
    rng = np.random.default_rng(seed)
    found, leads = suspects.explain([(account(base, rng), account(head, rng, allocated)) for _ in range(9)])
    return found, [lead.suspect for lead in leads]


def test_six_per_cent_in_a_method_that_is_not_the_hottest():
    found, [suspect] = explain(BASE | {"B.run A.warm A.leaf": 160})
    assert (suspect.method, suspect.cause) == ("p.A.leaf", "cpu")
    assert suspect.nanos.low < 60 < suspect.nanos.high
    assert found.unexplained < 0.25


@pytest.mark.heavy
def test_identical_code_names_nobody():
    assert sum(bool(explain(BASE, seed=seed)[1]) for seed in range(100)) == 0


def test_a_change_spread_over_everything_is_shared_out():
    _, named = explain({path: 1.5 * nanos for path, nanos in BASE.items()})
    assert [(suspect.method, round(suspect.share, 1)) for suspect in named[:1]] == [("p.A.hot", 0.6)]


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
    _, [suspect] = explain(BASE | {f"B.run A.warm {below}": 200})
    assert (suspect.method, suspect.cause) == ("p.A.warm", cause)


def test_new_bytes_make_the_cause_allocation():
    found, [suspect] = explain(BASE | {"B.run A.warm": 400}, allocated={"B.run A.warm": 2000})
    assert suspect.cause == "alloc"
    assert [(shift.method, shift.change.estimate) for shift in found.allocation] == [("p.A.warm", 2000)]


def test_a_pause_is_charged_to_whoever_filled_the_heap():
    _, [suspect] = explain(BASE | {"B.run A.hot SafepointSynchronize::block": 200}, allocated={"B.run A.warm": 99})
    assert (suspect.method, suspect.cause) == ("p.A.warm", "gc")


def test_a_lambda_counts_for_the_method_that_it_is_written_in():
    _, [suspect] = explain(BASE | {"B.run A.lambda$warm$3": 300}, BASE | {"B.run A.lambda$warm$0": 100})
    assert suspect.method == "p.A.warm"


def test_a_rename_is_not_blamed_for_anothers_slowdown():
    head = {path.replace("hot", "heated"): nanos for path, nanos in BASE.items()} | {"B.run A.warm": 350}
    assert [suspect.method for suspect in explain(head)[1]] == ["p.A.warm"]


def test_a_renamed_method_is_blamed_only_for_what_it_added():
    head = {path.replace("hot", "heated"): nanos for path, nanos in BASE.items()} | {"B.run A.heated": 800}
    _, [suspect] = explain(head)
    assert (suspect.method, suspect.renamed_from) == ("p.A.heated", "p.A.hot")
    assert suspect.nanos.low < 200 < suspect.nanos.high


def test_an_extracted_method_is_not_blamed():
    head = BASE | {"B.run A.hot": 100, "B.run A.hot A.part": 500, "B.run A.warm": 350}
    assert [suspect.method for suspect in explain(head)[1]] == ["p.A.warm"]


def test_a_stack_that_vanished_explains_a_speed_up():
    found, [suspect] = explain({path: nanos for path, nanos in BASE.items() if "leaf" not in path})
    assert suspect.method == "p.A.leaf"
    assert found.nanos < 0


def explain_threads(costs, stacks_of):
    """`stacks_of(side)` gives collapsed stacks without their weights, and how many samples each is due."""
    rng = np.random.default_rng(0)

    def one(side):
        wall = stacks.parse("\n".join(f"{stack} {rng.poisson(due)}" for stack, due in stacks_of(side).items()))
        return attribution.break_down(
            wall, [], np.multiply(costs[side], rng.lognormal(0, 0.005)), 0, lambda at: at.name[:2] == "p."
        )

    return [lead.suspect.method for lead in suspects.explain([(one(0), one(1)) for _ in range(9)])[1]]


def test_only_the_member_of_a_group_that_slowed_is_named():
    members = {f"{WORKER.replace('run_avgt', f'{name}_avgt')};p.B.{name}_[j]": 2500 for name in ("write", "read")}
    assert explain_threads([[50, 5], [50, 10]], lambda _: members) == ["p.B.write"]


@pytest.mark.parametrize(("polls", "named"), [((2500, 2500), ["p.B.run"]), ((0, 5000), ["p.Poller.poll", "p.B.run"])])
def test_a_background_thread_is_named_only_if_it_got_busier(polls, named):
    def stacks_of(side):
        return {f"{WORKER};p.B.run_[j]": 2500, "[poller tid=9];p.Poller.poll_[j]": polls[side]}

    assert explain_threads([[100], [130]], stacks_of) == named


def test_a_fixture_is_outside_the_measured_time():
    found = account({"B.run": 100, "B.setUp A.fill": 900}, np.random.default_rng(0))
    assert set(attribution.by_method(found.time)) == {"p.B.run"}


def test_rankings_leave_out_jmh_and_idle_threads():
    idle = "[Finalizer tid=3];java.lang.Object.wait_[0] 5000\n[main tid=1];org.openjdk.jmh.runner.Runner.run_[0] 5000"
    rankings = hotspots.rankings(hotspots.relevant(samples(BASE) + stacks.parse(idle), "wall"), "wall")
    assert [(row.name, row.share) for row in rankings["self"][:2]] == [("p.A.hot", 0.6), ("p.A.warm", 0.25)]
    assert [(row.name, row.share) for row in rankings["total"][:3]] == [
        ("p.B.run", 1),
        ("p.A.hot", 0.6),
        ("p.A.warm", 0.35),
    ]
