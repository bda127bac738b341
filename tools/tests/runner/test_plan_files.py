"""A stored plan that is damaged, or that has lost its builds or its workers."""

import json
from types import SimpleNamespace

import pytest

from benchwhy.model.errors import UserError
from benchwhy.model.reach import Reach
from benchwhy.runner import plan_files, shards
from benchwhy.runner.plan_files import StoredPlan
from tests.support import synthetic


def save(tmp_path, workers=1):
    def export_builds(folder):
        folder.mkdir()
        (folder / "side.tar.gz").write_bytes(b"a build")

    run = synthetic.run(synthetic.case("A.run", []))
    run.version = "0.3.0"
    request = SimpleNamespace(project=SimpleNamespace(home=tmp_path))
    session = SimpleNamespace(request=request, harness=SimpleNamespace(export_builds=export_builds))
    plan_files.save(StoredPlan(workers, 1.5, workers, run), session, tmp_path / "plan")
    return tmp_path / "plan"


@pytest.mark.parametrize(
    "damage",
    [
        lambda plan: plan.update(workers=0),
        lambda plan: plan["run"]["cases"].clear(),
        lambda plan: plan["run"]["cases"][0].update(reach={"kind": "none"}),
        lambda plan: plan["builds"].clear(),
        lambda plan: plan.pop("checksum"),
    ],
    ids=["workers", "cases", "reach", "builds", "checksum"],
)
def test_a_plan_that_is_still_json_is_noticed_to_be_damaged(tmp_path, damage):
    file = save(tmp_path) / "plan.json"
    plan = json.loads(file.read_bytes())
    file.write_text(json.dumps(plan, sort_keys=True))
    assert plan_files.load(file.parent).workers == 1
    damage(plan)
    file.write_text(json.dumps(plan))
    with pytest.raises(UserError, match=r"plan.json is not as benchwhy wrote it: its content does not match"):
        plan_files.load(file.parent)


def test_damaged_builds_are_refused_and_absent_ones_are_made_again(tmp_path):
    folder = save(tmp_path)
    plan, archive = plan_files.load(folder), folder / "builds/side.tar.gz"
    assert plan_files.builds_of(plan, folder) == folder / "builds"
    for damage in (lambda: archive.write_bytes(b"a built"), archive.unlink):
        damage()
        with pytest.raises(UserError, match=r"side.tar.gz is missing or has changed"):
            plan_files.builds_of(plan, folder)
    archive.parent.rmdir()
    assert plan_files.builds_of(plan, folder) is None


def test_a_plan_for_no_worker_has_no_builds(tmp_path):
    assert [file.name for file in save(tmp_path, workers=0).iterdir()] == ["plan.json"]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_run_is_unfinished_without_the_worker_that_was_to_make_its_spot_checks(workers):
    case = synthetic.case("A.run", [])
    case.impact.reach = Reach("none")
    assert shards.of_plan(StoredPlan(0, 0, workers, synthetic.run(case)), {}).finished == (workers == 0)
