"""Stored runs and history entries that are valid JSON and cannot be right."""

import json
import shutil
from functools import reduce
from operator import getitem

import pytest

from benchwhy.history import entries
from benchwhy.model.errors import UserError
from benchwhy.store import run_store
from tests.support import TESTS

RELEASED = TESTS / "released"
RUN, CASE, PRINTED = "compare/raw/run.json", "compare/raw/case-1.json", "diff/raw/case-1.json"
FORK = ("trials", 0, "forks", 0)
ROLE = (*FORK, "roles", 0)


def change(file, path, value):
    document = json.loads(file.read_text())
    reduce(getitem, path[:-1], document)[path[-1]] = value
    file.write_text(json.dumps(document))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        (RUN, ("cases",), -1),
        (RUN, ("cases",), 10**18),
        (RUN, ("run", "sides"), []),
        (RUN, ("run", "fixed_pairs"), -2),
        (RUN, ("run", "shard"), {"number": 1, "count": 0}),
        (RUN, ("run", "bisection"), {"case": 2}),
        (RUN, ("run", "notices"), [{"code": "unheard-of"}]),
        (CASE, ("sides",), [0, 2]),
        (CASE, ("sides",), [-1, 0]),
        (CASE, ("unit_nanos",), 7),
        (CASE, ("plan", "reason"), "unheard-of"),
        (CASE, ("notices",), [{"code": "jit-busy"}]),
        (CASE, ("profiles",), [{"mode": "unheard-of"}]),
        (CASE, ("trials", 0, "forks"), []),
        (CASE, (*FORK, "gc_count"), -1),
        (CASE, (*FORK, "preempted"), [0]),
        (CASE, (*FORK, "roles"), [{"threads": 1, "nanos": [1] * 6, "operations": [1] * 6}] * 2),
        (CASE, (*ROLE, "nanos"), [1]),
        (CASE, (*ROLE, "nanos"), [1e308] * 6),
        (CASE, (*ROLE, "operations"), [0] * 6),
        (PRINTED, ("readings",), [{"unit": "ns/op", "score": 1}]),
        (PRINTED, ("readings", 0), {"unit": "ns/op"}),
        (PRINTED, ("readings", 0, "forks"), [-1]),
    ],
)
def test_an_inconsistent_run_is_refused_with_its_file(tmp_path, name, path, value):
    file = shutil.copytree(RELEASED, tmp_path / "stored") / name
    change(file, path, value)
    with pytest.raises(UserError, match=f"{file.name} is not as benchwhy wrote it"):
        run_store.load(file.parents[1])


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("committed",), 10**18),
        (("measurements",), []),
        (("measurements", 0, "value"), -1),
        (("measurements", 0, "error"), -1),
    ],
)
def test_an_inconsistent_history_entry_is_refused_with_its_file(tmp_path, path, value):
    [file] = shutil.copytree(RELEASED / "history", tmp_path / "kept").glob("runs/*/*")
    change(file, path, value)
    with pytest.raises(UserError, match=f"{file.name} is not as benchwhy wrote it"):
        entries.read_all(tmp_path / "kept")
