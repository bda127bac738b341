"""The metrics that the settings and --gate name."""

import pytest

from benchwhy.config import gates, settings
from benchwhy.model.errors import UserError


@pytest.mark.parametrize(
    ("text", "flag", "message"),
    [
        ("", "alocation", "Did you mean allocation"),
        ("", "counter:made", "Set direction"),
        ("", " , ", "names no metric"),
        ('gate = ["cv"]', None, "gate in benchwhy.toml names 'cv'"),
        ("[metrics.p0.99]\nthreshold = 5", None, "quote it"),
        ("[metrics.time]\nthreshold = 5", None, "Set threshold at the top"),
        ('[metrics.allocation]\ndirection = "higher"', None, "only a threshold"),
        ('[metrics.rows]\ndirection = "up"', None, "Invalid enum value"),
        ('[metrics.rows]\nfile = "../x.json"', None, "inside the folder"),
        ('[metrics.rows]\nfield = "a"', None, "no file"),
        ("control = 0", None, "control must be a duration"),
    ],
)
def test_a_gate_that_cannot_work_is_refused(tmp_path, text, flag, message):
    (tmp_path / "benchwhy.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        gates.resolve(settings.open_project(tmp_path).settings, flag)


def test_the_flag_replaces_the_settings_gate(tmp_path):
    (tmp_path / "benchwhy.toml").write_text('gate = ["time", "counter"]\n[metrics."counter:a"]\ndirection = "higher"')
    own = settings.open_project(tmp_path).settings
    assert gates.resolve(own).covers("counter:a")
    flagged = gates.resolve(own, "time, p0.99")
    assert flagged.covers("p0.99")
    assert not flagged.covers("counter:a")
