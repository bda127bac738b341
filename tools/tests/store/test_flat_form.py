"""The stored form of a case, and the keys that its cases have when a run is read back."""

import json

from msgspec import structs

from benchwhy.model.case import Allocation, Case, CaseSpec, PrintedCase, Program
from benchwhy.model.evidence import Evidence
from benchwhy.model.reach import Impact, Reach
from benchwhy.store import run_store
from tests.support import synthetic

SPEC = CaseSpec("a.B.run", {"size": "1"}, "avgt", [0, 1])


def read_back(run, folder):
    run_store.save(folder, run)
    return run_store.load(folder)


def test_a_case_is_stored_as_one_object_without_its_defaults(tmp_path):
    case = Case(SPEC, Impact(changes=["a.B.c"]), Allocation(threshold=0.03), Evidence(failure="It threw."))
    assert read_back(synthetic.run(case), tmp_path).cases == [case]
    assert json.loads((tmp_path / "raw/case-1.json").read_text()) == {
        "benchmark": "a.B.run",
        "params": {"size": "1"},
        "mode": "avgt",
        "sides": [0, 1],
        "changes": ["a.B.c"],
        "threshold": 0.03,
        "failure": "It threw.",
    }


def test_a_jmh_case_keeps_its_key_when_its_threads_become_known(tmp_path):
    case = Case(SPEC)
    discovered = case.id
    case.evidence.threads = 4
    assert [case.id for case in read_back(synthetic.run(case), tmp_path).cases] == [discovered]


def test_printed_cases_that_differ_in_threads_alone_keep_their_own_keys(tmp_path):
    program = Program(SPEC, Impact(Reach("none")))
    run = synthetic.run(program.as_case(), *(PrintedCase(SPEC, evidence=Evidence(threads=count)) for count in (1, 4)))
    run.sides = [structs.replace(side, jmh=None) for side in run.sides]
    keys = [case.id for case in read_back(run, tmp_path).cases]
    assert keys == [case.id for case in run.cases]
    assert len(set(keys)) == 3
    assert keys[0] == program.id
