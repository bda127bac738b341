"""Settings that are read from commits, with real git."""

import pytest

from benchwhy.config import settings
from benchwhy.config.judging import SettingsUse
from benchwhy.model.errors import UserError
from benchwhy.model.run import Side
from benchwhy.runner import plan_files, ref_settings
from benchwhy.store import run_store
from dev.scratch import Scratch


def committed(repository, text, name="benchwhy.toml"):
    (repository.folder / name).write_text(text)
    return repository.commit("Change the settings")


def changed(home, base, head, *, edited=False):
    sides = [Side("base", commit=base), Side("head", commit=head, edited=edited)]
    return ref_settings.changed(settings.open_project(home), sides, SettingsUse())


def test_a_missing_or_unreadable_file_stands_for_the_defaults(repository, capsys):
    without = repository.git("rev-parse", "HEAD")
    broken = committed(repository, "threshold = [")
    head = committed(repository, "threshold = 9")
    for base in (without, broken):
        assert changed(repository.folder, base, head) == ["threshold"]
        assert ref_settings.judged_by(base, settings.open_project(repository.folder)).settings.threshold == 3
    assert capsys.readouterr().err.count("cannot be read") == 1


def test_the_head_is_its_commit_or_the_working_tree_with_its_edits(repository):
    base = repository.git("rev-parse", "HEAD")
    (repository.folder / "benchwhy.toml").write_text("gate = ['allocation']")
    assert changed(repository.folder, base, base) == []
    assert changed(repository.folder, base, base, edited=True) == ["gate"]
    assert changed(repository.folder, None, base, edited=True) == []
    (repository.folder / ".gitignore").write_text("benchwhy.toml")
    assert changed(repository.folder, base, base, edited=True) == []


def test_a_link_to_the_settings_is_followed(repository):
    (repository.folder / "java").mkdir()
    (repository.folder / "java/benchwhy.toml").symlink_to("../shared.toml")
    base = committed(repository, "control = 90", "shared.toml")
    head = committed(repository, "control = 1", "shared.toml")
    assert changed(repository.folder / "java", base, head) == ["control"]


def test_settings_outside_the_repository_are_no_part_of_a_change(repository, tmp_path):
    base = repository.git("rev-parse", "HEAD")
    head = committed(repository, "threshold = 9")
    (tmp_path / "benchwhy.toml").write_text(f"project = '{repository.folder.name}'\nthreshold = 5")
    assert changed(tmp_path, base, head, edited=True) == []
    with pytest.raises(UserError, match="not in the compared repository"):
        ref_settings.judged_by("main", settings.open_project(tmp_path))


@pytest.mark.parametrize("by_name", [True, False])
def test_a_shallow_clone_fetches_the_target_branch(repository, tmp_path, by_name):
    repository.branch("topic", {})
    target = committed(repository, "threshold = 7")
    repository.git("clone", "--quiet", "--depth=1", "--branch=topic", repository.folder.as_uri(), tmp_path / "clone")
    clone = Scratch(tmp_path / "clone")
    project = ref_settings.judged_by("main" if by_name else target, settings.open_project(clone.folder))
    assert project.settings.threshold == 7


def test_changed_settings_outlast_a_plan_a_resumed_shard_and_the_merge(benchwhy, command, tmp_path):
    command.git("switch", "--quiet", "slower")
    command.edit({"benchwhy.toml": {"[harness]": "threshold = 50\ncontrol = 5\n[harness]"}})
    flags = ["--base", "main", "--threshold", "5", "--settings-from", "main"]
    plan = benchwhy(command, "compare", *flags, "--dry-run").folder
    assert plan_files.load(plan).run.changed_settings == ["control"]
    for _ in range(2):
        benchwhy(command, "compare", *flags, "--plan", plan, "--shard", "1/1", "--resume", output=tmp_path / "shard")
    merged = benchwhy(command, "report", "--plan", plan, "--input", tmp_path / "shard", output=tmp_path / "merged")
    assert merged.status == 3, merged.err
    run = run_store.load(merged.folder)
    assert (run.changed_settings, run.settings_from) == (["control"], "main")


@pytest.mark.parametrize("loosened", ["threshold = 90", "gate = ['allocation']"])
def test_settings_that_the_head_changes_cannot_pass_a_large_slowdown(benchwhy, command, loosened):
    command.edit({"bench.py": {"COST = 10": "COST = 15"}, "benchwhy.toml": {"[harness]": f"{loosened}\n[harness]"}})
    done = benchwhy(command, "compare", "--base", "main")
    assert done.status == 3
    assert f"The head changes the settings that judge it: {loosened.split()[0]}." in done.out.partition("\n")[0]
    assert benchwhy(command, "compare", "--base", "main", "--threshold", "90", "--gate", "time").status == 0


@pytest.mark.parametrize("stale", ["exclude = ['gone']", "benchmarks = ['put', 'gone']", "thresholds = { gone = 5 }"])
def test_the_change_that_takes_a_stale_name_out_of_a_suite_can_pass(benchwhy, command, stale):
    settings_file = command.folder / "benchwhy.toml"
    repaired = f"{settings_file.read_text()}[suites.pr]\n"
    settings_file.write_text(repaired + stale)
    command.commit("Name a benchmark that is gone")
    flags = ("--base", "main", "--suite", "pr", "--settings-from", "main", "--all", "--allow-undecided")
    assert benchwhy(command, "compare", *flags).status == 2
    settings_file.write_text(repaired)
    assert benchwhy(command, "compare", *flags).status == 0


def test_a_command_that_the_head_breaks_is_its_own_fault(benchwhy, command):
    command.edit({"benchwhy.toml": {"bench.py": "missing.py"}})
    assert benchwhy(command, "compare", "--base", "main", "--all").status == 4
