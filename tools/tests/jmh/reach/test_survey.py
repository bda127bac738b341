"""The order in which a suite is traced when time is short, and what the cases without a trace are taken to reach."""

from types import SimpleNamespace

from benchwhy.jmh.reach.reached import Reached
from benchwhy.jmh.reach.survey import Survey
from benchwhy.jmh.reach.trace_store import StoredTrace
from benchwhy.jmh.reach.traces import Trace
from benchwhy.model.case import CaseId
from benchwhy.model.reach import Impact, Rank, Reach
from benchwhy.system.clock import OutOfTimeError

# What a trace shows of each method. No code of the class Far can come to the change.
KINDS = {"Far.a": "none", "Far.b": "none", "Near.idle": "none", "Near.rare": "may-run", "Near.hot": "runs"}
CASES = [CaseId(name, (("size", str(size)),), "avgt", (0, 1)) for size in range(3) for name in KINDS]
UNTRACED = Reached(Impact(Reach("untraced"), possible_changes=["change"]))


class LimitedTracer:
    """Both sides' tracer, whose time ends after a number of JVMs. A launch is its case."""

    def __init__(self, jvms, failing=()):
        self.jvms, self.failing, self.started, self.failures = jvms, failing, [], {}

    def stored(self, _launches):
        return []

    def announce(self, _count):
        pass

    def new(self, launches, side="base"):
        for case in launches:
            if len(self.started) == self.jvms:
                raise OutOfTimeError
            self.started.append(f"{side} {case.benchmark}")
            if case in self.failing:
                self.failures[case] = "IllegalStateException"
            else:
                yield case, StoredTrace(Trace(), 1)

    def watch(self, launches, _classes):
        return self.new(launches, "head")


def possible(launches, _trace):
    return Reached(Impact(Reach("none"))) if launches[0].benchmark.startswith("Far") else UNTRACED


def surveyed(tracer, cases=CASES):
    analysis = SimpleNamespace(
        changes=SimpleNamespace(changed_classes=set()),
        of_case=lambda launch, _: Reached(Impact(Reach(KINDS.get(launch.benchmark, "may-run")))),
        of_other_values=possible,
        of_other_methods=possible,
        of_unknown=UNTRACED,
    )
    reached = Survey({case: (case, case) for case in cases}, analysis, tracer, tracer).run()
    return {name: [reached[case].reach for case in cases if case.benchmark == name] for name in KINDS}


def test_classes_come_first_then_methods_and_what_is_ruled_out_comes_last():
    surveyed(tracer := LimitedTracer(100))
    assert tracer.started == [
        *("base Far.a", "base Near.idle", "base Near.rare", "base Near.hot", "head Near.rare"),
        *["base Near.hot"] * 2,
        *["base Near.rare"] * 2,
        *["base Near.idle"] * 2,
        *["head Near.rare"] * 2,
        *("base Far.b", "base Far.a", "base Far.b", "base Far.a", "base Far.b"),
    ]


def test_a_case_without_a_trace_takes_its_methods_place_after_those_that_were_seen_to_run_the_change():
    ranks = {name: [reach.rank for reach in reaches] for name, reaches in surveyed(LimitedTracer(4)).items()}
    assert ranks == {
        "Far.a": [Rank.NONE] * 3,
        "Far.b": [Rank.NONE] * 3,
        "Near.idle": [Rank.NONE, Rank.METHOD_MISSES, Rank.METHOD_MISSES],
        "Near.rare": [Rank.MAY_RUN] * 3,
        "Near.hot": [Rank.METHOD_RUNS, Rank.METHOD_RUNS, Rank.MEASURED_CALL],
    }


def test_nothing_is_ruled_out_without_a_trace_of_its_class_and_a_failure_is_kept():
    reaches = surveyed(LimitedTracer(2, failing=CASES[:1]))
    assert {reach.kind for reach in reaches["Far.a"] + reaches["Far.b"]} == {"untraced"}
    assert reaches["Far.a"][0].failure == "IllegalStateException"


def test_a_class_with_many_methods_does_not_keep_another_from_its_other_parameter_values():
    many = [CaseId(f"Many.run{number}", (), "avgt", (0, 1)) for number in range(50)]
    surveyed(tracer := LimitedTracer(6), [*many, *(case for case in CASES if case.benchmark == "Near.idle")])
    assert tracer.started.count("base Near.idle") == 3


def test_a_method_that_keeps_failing_comes_after_the_others():
    grid = [(("size", size), ("kind", kind)) for size in "123" for kind in "abc"]
    broken, sound = ([CaseId(name, params, "avgt", (0, 1)) for params in grid] for name in ("Broken.run", "Near.idle"))
    surveyed(tracer := LimitedTracer(12, failing=broken), [*broken, *sound])
    assert tracer.started.count("base Near.idle") == 9
