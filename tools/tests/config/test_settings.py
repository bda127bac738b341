"""The settings file, and the quantities in it."""

import pytest

from benchwhy.config import gates, quantities, settings
from benchwhy.model.errors import UserError


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("500ms", 0.5), ("5 m", 300), ("1.5H", 5400)])
def test_durations(text, seconds):
    assert quantities.seconds(text, "it") == seconds


SETTINGS = 'threshold = "5%"\n[build]\nprofiles = ["基准"]\n'


@pytest.mark.parametrize("data", [SETTINGS.encode(), SETTINGS.replace("\n", "\r\n").encode("utf-8-sig")])
def test_settings_as_editors_save_them(tmp_path, data):
    (tmp_path / "benchwhy.toml").write_bytes(data)
    found = settings.open_project(tmp_path).settings
    assert (found.threshold, found.build.profiles) == ("5%", ["基准"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (SETTINGS.encode("utf-16"), "not UTF-8"),
        (b"[build]\nmodul = 'x'", "unknown key build.modul. Did you mean module"),
        (b"[build]\nprofiles = 'x'", "Expected `array`, got `str` - at `build.profiles`"),
        (b"[build]\nreuse = 'no'", "Expected `bool`, got `str` - at `build.reuse`"),
        (b"threshold = 3%", "line 1"),
        (b"threshold = -1", "must be a percentage"),
        (b"[suites.pr]\nbenchmark = ['x']", "unknown key suites.pr.benchmark. Did you mean benchmarks"),
        (b"[suites.pr.thresholds]\nA.b = 0", "suites.pr.thresholds.A.b must be a percentage"),
        (b"cache.limit = '10'", "cache.limit must be a size"),
        (b"project = 'gone'", "is not a folder"),
        (b"#" * (2 << 20), "larger than 1 MB"),
    ],
    ids=range(11),
)
def test_bad_settings_name_the_cause(tmp_path, data, message):
    (tmp_path / "benchwhy.toml").write_bytes(data)
    with pytest.raises(UserError, match=message):
        settings.open_project(tmp_path)


def test_the_threshold_of_a_leak_can_be_many_times_the_bases_rate(tmp_path):
    (tmp_path / "benchwhy.toml").write_text("[metrics.retained]\nthreshold = 900")
    assert gates.resolve(settings.open_project(tmp_path).settings).rule("retained").threshold == 9


def test_a_property_with_dots_needs_no_quotes(tmp_path):
    (tmp_path / "benchwhy.toml").write_text('[build.properties]\nnetty.version = "4.2"\nskip.it = true')
    found = settings.open_project(tmp_path).settings.build
    assert found.definitions("-D") == ["-Dnetty.version=4.2", "-Dskip.it=true"]
