"""Which settings judge a run: those that a head has changed, and those that are taken from a ref."""

from pathlib import Path

import pytest

from benchwhy.config import judging, settings
from benchwhy.config.judging import SettingsUse

_SUITE = SettingsUse("pr")


def read(text):
    return settings.parse(text.encode(), Path("benchwhy.toml"))


@pytest.mark.parametrize(
    ("base", "head", "use", "keys"),
    [
        ("", "gate = ['allocation']\nbudget = '1s'", SettingsUse(), ["budget", "gate"]),
        ("control = 90\nproject = 'a'", "", SettingsUse(), ["project", "control"]),
        ("", "metrics.allocation.threshold = 90\nbuild.module = 'a'", SettingsUse(), ["metrics", "build.module"]),
        ("build.reuse = false", "", SettingsUse(), ["build.reuse"]),
        ("", "build.reuse = false", SettingsUse(), []),
        ("always = ['A']", "build.trusted_plugins = ['x']", SettingsUse(), ["build.trusted_plugins", "always"]),
        ("build.trusted_plugins = ['x']", "always = ['A']", SettingsUse(), []),
        ("", "harness.packages = ['./a']", SettingsUse(), ["harness.packages"]),
        ("budget = 60\ngate = ['a', 'b']", "budget = '1m' # Same.\ngate = ['b', 'a']\nthreshold = '3%'", _SUITE, []),
        ("", "build.command = 'make'\ncache.limit = '1GB'\nsuites.other.threshold = 9", _SUITE, []),
        ("", "threshold = 9\ngate = ['time']", SettingsUse(overridden=frozenset({"threshold"})), ["gate"]),
        ("[suites.pr]", "suites.pr.exclude = ['A']", _SUITE, ["suites.pr"]),
        ("", "[suites.pr]", _SUITE, ["suites.pr"]),
        ("[suites.pr]", "suites.pr.thresholds.A = 9", SettingsUse("pr", frozenset({"threshold"})), []),
        ("[suites.pr]", "suites.pr.params.n = 1", SettingsUse("pr", overridden_params=frozenset({"n"})), []),
        ("suites.pr.threshold = 5", "threshold = 9\nsuites.pr.threshold = 5", _SUITE, []),
    ],
)
def test_only_the_judging_keys_in_use_count_as_changed(base, head, use, keys):
    assert judging.changed(read(base), read(head), use) == keys


def test_a_ref_gives_the_judging_keys_and_the_checkout_how_to_build(tmp_path):
    (tmp_path / "bench").mkdir()
    judge = read("threshold = 5\nbuild = { module = 'bench', command = 'old' }\nsuites.pr.exclude = ['A']")
    own = read("threshold = 50\ngate = ['allocation']\nbuild = { module = 'other', command = 'new' }")
    expected = read("threshold = 5\nbuild = { module = 'bench', command = 'new' }\nsuites.pr.exclude = ['A']")
    assert judging.taken_from(judge, own, tmp_path) == expected


@pytest.mark.parametrize(("judge", "own"), [("build.reuse = false", ""), ("", "build.reuse = false")])
def test_the_ref_and_the_checkout_can_each_switch_reuse_off(tmp_path, judge, own):
    assert not judging.taken_from(read(judge), read(own), tmp_path).build.reuse


def test_a_checkout_can_neither_trust_another_plugin_nor_have_less_measured(tmp_path):
    judge, own = (read(f"always = ['{name}']\nbuild.trusted_plugins = ['both', '{name}']") for name in "AB")
    taken = judging.taken_from(judge, own, tmp_path)
    assert (taken.always, taken.build.trusted_plugins) == (["A", "B"], ["both"])


def test_a_folder_that_the_checkout_has_moved_is_followed(tmp_path):
    own = read("project = 'new'\nbuild.module = 'moved'")
    assert judging.taken_from(read("project = 'old'\nbuild.module = 'bench'"), own, tmp_path) == own


def test_the_first_settings_choose_the_project_and_the_cases_but_not_the_thresholds(tmp_path):
    (tmp_path / "java").mkdir()
    own = read("project = 'java'\nthreshold = 50\nsuites.pr = { benchmarks = ['A'], threshold = 50, budget = 1 }")
    assert judging.taken_from(None, own, tmp_path) == read("project = 'java'\nsuites.pr.benchmarks = ['A']")
