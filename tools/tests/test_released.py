"""What version 0.1.0 stored, in released/: a run of JMH, a comparison of files, and a history."""

import json
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


def differences(old, new, path=""):
    """Yield the places at which a later report lacks, or has changed, what an earlier one had."""
    if isinstance(old, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, f"{path}[{index}]")
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path}: {old!r} became {new!r}"


@pytest.mark.parametrize(("name", "status"), [("compare", 0), ("diff", 3)])
def test_a_stored_run_gives_all_of_its_report_again(benchwhy, tmp_path, name, status):
    done = benchwhy(tmp_path, "report", "--input", RELEASED / name, output=tmp_path / "again")
    assert done.status == status
    assert list(differences(json.loads((RELEASED / name / "report.json").read_text()), done.report)) == []


def test_a_stored_history_opens_and_knows_its_run(benchwhy, tmp_path):
    kept = shutil.copytree(RELEASED / "history", tmp_path / "kept")
    done = benchwhy(tmp_path, "history", "--store", kept, "--input", RELEASED / "compare", output=tmp_path / "page")
    assert (done.report["runs"], len(done.report["trends"])) == (1, 2)
