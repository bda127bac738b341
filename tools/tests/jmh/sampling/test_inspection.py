"""The agent in real JVMs: what it finds of a benchmark's state, its seeds, and turns that lie inside iterations."""

import os
import re
from dataclasses import replace

import pytest

from benchwhy.config import refs
from benchwhy.config.selection import Selection
from benchwhy.jmh.driver import fork_agent
from benchwhy.jmh.driver.interface import ForkSettings
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.sampling import fork_group, inspection
from benchwhy.jmh.suite import preparation
from benchwhy.model.plan import Heap
from benchwhy.store import run_store
from benchwhy.tasks import requests
from benchwhy.tasks.flags import Flags
from dev import catalog_cases
from tests.support.projects import planted_with
from tests.support.tiers import each_jdk, nightly
from tests.support.toolchains import installed_jdks, need

pytestmark = pytest.mark.live

WORK = "Blackhole.consumeCPU(rounds);\n        }\n    }\n\n    @BenchmarkMode"


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return planted_with("States.java", tmp_path_factory.mktemp("planted"))


class Forks:
    """Single forks of the planted benchmarks, on one JDK and one version of JMH."""

    def __init__(self, planted, folder, major=17, jmh="1.37"):
        (folder / "benchwhy.toml").write_text(
            f'project = "{planted.folder}"\n[build.properties]\n"jmh.version" = "{jmh}"'
        )
        self._asked = replace(requests.request(Flags(project=str(folder))).benchmarks, jdks=[installed_jdks()[major]])
        self._build = preparation.prepare(self._asked, [refs.Ref("main")])[0].builds[0][0]
        self._agent = fork_agent.obtain(self._asked.project, self._asked.jdks[0])
        self.log = folder / "fork.log"

    def start(self, name, **settings):
        [case] = catalog_cases.select([self._build.catalog], Selection([f"States.{name}.run"]))
        launch = Launch(self._build, case.declared[0], case.mode, case.params, self._asked.options)
        self.log.unlink(missing_ok=True)
        driver = JmhCase([launch], [self.log], agent_jar=self._agent)
        return fork_group.start(driver, [0], ForkSettings(Heap(own=True), **settings))

    def inspect(self, name, *, splits=False):
        with self.start(name, is_inspected=True, splits_iterations=splits) as group:
            group.warm_up_iteration(0.01, repeat_for=0.3 if splits else 0.05)
            before = inspection.snapshots(group)
            group.warm_up_iteration(0.05)
            [found] = inspection.since(group, before, fixture_call_seconds=1 if splits else None)
        return found

    def numbers(self, seed):
        with self.start("Generators", seed=seed) as group:
            group.finish()
        return re.search(r"numbers \[(.*)]", self.log.read_text())[1].split(", ")


@pytest.fixture(scope="module")
def forks(planted, tmp_path_factory):
    return Forks(planted, tmp_path_factory.mktemp("forks"), max(major for major in installed_jdks() if major <= 21))


@pytest.mark.parametrize("name", ["Field", "StaticArray", "Captured", "OffHeap", "Clock", "ClockReference"])
def test_a_counter_or_a_clock_is_found_with_its_class(forks, name):
    found = forks.inspect(name)
    assert [each.partition("$$")[0] for each in found.varying] == [f"planted.States${name}"]
    assert found.is_confined


@pytest.mark.parametrize("name", ["Local", "Property", "Leak", "Timed", "Huge"])
def test_state_that_no_class_accounts_for_is_not_confined(forks, name):
    assert not forks.inspect(name).is_confined


def test_a_fixture_matters_only_if_the_calls_after_it_differ_from_later_ones(forks):
    reset, drained = (forks.inspect(name, splits=True) for name in ("Reset", "Drained"))
    assert (reset.varying, reset.is_confined, drained.is_confined) == ([], True, False)


def test_turns_are_charged_with_their_part_of_what_the_set_up_allocates(forks):
    with forks.start("Refilled", splits_iterations=True) as group:
        group.warm_up_iteration(0.05, repeat_for=0.1)
        # The first of these holds a set-up, and the second none.
        results = [group.take_turns(0.1, 3)[0].result for _ in range(2)]
    rates = [(each.allocated_bytes - each.jmh_bytes) / each.seconds for each in results]
    assert rates == pytest.approx([10e6, 10e6], rel=0.5)


def test_random_numbers_are_told_from_random_names(forks):
    found = [forks.inspect(name) for name in ("Pure", "RandomInput", "RandomName")]
    assert [(each.draws_random, each.may_share_names) for each in found] == [
        (False, False),
        (True, False),
        (True, True),
    ]


@pytest.mark.parametrize("jmh", ["1.21", nightly("1.17"), nightly("1.37")])
@pytest.mark.parametrize("major", each_jdk())
def test_the_agent_works_on_each_jdk_and_jmh(planted, tmp_path, major, jmh):
    forks = Forks(planted, tmp_path, major, jmh)
    # On a busy machine, a fork's thread-locals or properties now and then read as varying. That only costs a control.
    inspections = (forks.inspect("Pure") for _ in range(5))
    assert any((pure.varying, pure.is_confined) == ([], True) for pure in inspections)
    assert forks.inspect("Field").varying == ["planted.States$Field"]

    first, again, other = map(forks.numbers, (1, 1, 2))
    assert [a == b for a, b in zip(first, again, strict=True)] == [True] * 5 + [False] * 2
    assert len({*first, *other}) == 14

    with forks.start("Fixtures", splits_iterations=True) as group:
        group.warm_up_iteration(0.05, repeat_for=0.1)
        group.take_turns(0.3, 4)
        group.finish()
    # One iteration of warm-up, and two of measurement, of which each holds at most three turns.
    iteration = ["open false", "close true"]
    fixtures = re.findall(r"fixture (.*)", forks.log.read_text())
    assert fixtures == [*iteration * 3, "end false"]


def edited(planted, name, statement):
    return planted.branch(name, {"States.java": {WORK: f"{statement}\n{WORK}"}})


def test_a_steady_case_is_cleared_without_a_control(benchwhy, planted):
    head = edited(planted, "harmless", "if (rounds < 0) { throw new IllegalArgumentException(); }")
    flags = ("--base", "main", "--head", head, "--benchmark", "Edited", "--param", "rounds=100", "--threshold", "50")
    done = benchwhy(planted, "compare", *flags)
    assert (done.status, done.case["control_waiver"], "control" in done.case) == (0, "steady", False)
    assert "It needed no control" in (done.folder / "report.html").read_text()


@pytest.mark.nightly
def test_a_late_slowdown_of_one_parameter_value_gets_a_control_of_its_own(benchwhy, planted):
    statement = "STATE[0] = STATE[0] == 0 ? System.nanoTime() : STATE[0];"
    statement += "if (System.nanoTime() - STATE[0] > 3_900_000_000L && rounds == 100) { rounds *= 10; }"
    head = edited(planted, "late", statement)
    done = benchwhy(planted, "compare", "--base", "main", "--head", head, "--benchmark", "Edited", "--threshold", "90")
    late, other = done.report["cases"]
    assert (done.status, late["verdict"], "control_waiver" in other) == (3, "slower", False)


def test_both_forks_of_a_pair_get_one_input_and_each_pair_another(benchwhy, planted):
    flags = ("--all", "--pairs", "5", "--warmup", "0.2", "--measure", "0.2", "--benchmark", "RandomInput")
    case = benchwhy(planted, "compare", "--base", "main", "--head", "main", *flags).case
    assert sorted(map(abs, case["pairs"]))[3] < 0.2
    assert max(case["forks"]) > 1.02 * min(case["forks"])


def test_sample_mode_takes_turns_and_keeps_its_percentiles(benchwhy, planted):
    done = benchwhy(planted, "compare", "--head-env", "PLANTED=1", "--pairs", "1", "--benchmark", "Sampled")
    [case] = run_store.load(done.folder).cases
    median = next(each for each in done.case["comparisons"] if each["metric"] == "p0.5")
    assert case.evidence.constraints.scores_all_calls
    assert done.case["pairs"][0] > 0.3
    assert median["head"] > 1.3 * median["base"]


def test_two_cases_are_measured_at_once_on_cpus_of_their_own(benchwhy, planted):
    need(len(os.sched_getaffinity(0)) > 1, "A second CPU")
    head = edited(planted, "tripled", "rounds *= 3;")
    done = benchwhy(planted, "compare", "--base", "main", "--head", head, "--benchmark", "Edited", "--parallel", "2")
    assert (done.status, [case["verdict"] for case in done.report["cases"]]) == (3, ["slower"] * 2)
