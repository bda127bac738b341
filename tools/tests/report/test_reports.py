"""Reports of runs whose right answers are known."""

import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from benchwhy.model.measurements import ForkPair
from benchwhy.model.notices import notice
from benchwhy.report import svg
from benchwhy.text import number_format
from dev.scratch import report_in
from tests.support import synthetic
from tests.support.reports import published

HOSTILE = "<script>alert(1)</script>|`x`[a](b)\x1b[31m{0}"


def test_the_fields_that_scripts_rely_on(mixed, tmp_path):
    assert published(mixed, tmp_path).status == 3
    report = report_in(tmp_path)
    assert report["schema"] == "benchwhy/1"
    assert report["kind"] == "compare"
    assert report["diagnostic"] is False
    _, _, slow, noisy, new = report["cases"]
    assert [case["verdict"] for case in report["cases"]] == ["unchanged", "faster", "slower", "inconclusive", "added"]
    assert (slow["benchmark"], slow["params"], slow["mode"], slow["unit"]) == ("a.b.Slow.run", {}, "thrpt", "ops/ns")
    assert slow["score"] == pytest.approx(1 / 1060, 0.001)
    assert slow["change"]["low"] < 0.06 < slow["change"]["high"] < 0.065
    assert slow["pairs"] == pytest.approx(synthetic.around(0.06), abs=0.002)
    assert noisy["seconds_to_settle"] > 36
    assert {warning["code"] for warning in noisy["warnings"]} == {"needs-time", "noisy-between-forks"}
    assert not {"change", "score", "pairs"} & new.keys()


@pytest.mark.parametrize(("heads", "shown"), [([200, 200, 200], "| 100 B → 200 B |"), ([60, 100, 200], "| 120 B |")])
def test_allocation_is_shown_as_changed_only_beyond_noise(tmp_path, heads, shown):
    case = synthetic.case("A.run", [0])
    case.evidence.trials = [
        ForkPair([synthetic.fork([1000], allocated_bytes=8000 * each) for each in (100, head)], 3) for head in heads
    ]
    published(synthetic.run(case), tmp_path)
    assert shown in (tmp_path / "report.md").read_text()


def test_a_warning_on_both_sides_of_one_name_lists_its_case_once(tmp_path):
    case = synthetic.case("A.run", synthetic.around(0), notices=[notice("unsettled", side="main")] * 2)
    published(synthetic.run(case), tmp_path)
    notes = (tmp_path / "report.md").read_text().partition("Notes")[2]
    assert notes.count("`A.run`") == notes.count("was still compiling") == 1


def test_a_failure_wins_over_a_slowdown(mixed, tmp_path):
    mixed.cases[0].evidence.failure = "It threw."
    assert published(mixed, tmp_path).status == 4
    assert report_in(tmp_path)["cases"][0]["verdict"] == "failed"


def test_the_worst_comes_first_everywhere(mixed, tmp_path, capsys, visit):
    published(mixed, tmp_path)
    page = visit(tmp_path / "report.html")
    texts = capsys.readouterr().out, (tmp_path / "report.md").read_text(), page.inner_text("main")
    for text in texts:
        assert list(dict.fromkeys(re.findall(r"(\w+)\.run", text))) == ["Slow", "Noisy", "Quick", "Same", "New"]


@pytest.mark.smoke
def test_the_page_draws_intervals_pairs_and_turns_light_and_dark(mixed, tmp_path, visit):
    published(mixed, tmp_path)
    colours = set()
    for scheme in ("light", "dark"):
        page = visit(tmp_path / "report.html", color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2
    plot = page.locator("svg").first
    slow, same = (plot.locator(f".interval.{name}").bounding_box() for name in ("slower", "unchanged"))
    left, right = sorted({line.bounding_box()["x"] for line in plot.locator(".threshold").all()})
    assert left < same["x"] < same["x"] + same["width"] < right < slow["x"]
    assert page.locator("details[open] svg").first.locator(".dot").count() == 12
    assert page.locator("details[open] svg").last.locator(".line").count() == 2


@pytest.mark.parametrize("is_log", [False, True])
@pytest.mark.parametrize("values", [[0], [5, 5], [0, 24], [-3, 1], [999, 1001], [1, 11], [1e-9, 2e-9], [3, 4e18]])
def test_an_axis_holds_its_values_and_has_a_few_distinct_labels(values, is_log):
    axis = svg.axis(values, number_format.nanos, is_log=is_log)
    assert axis.low < min(values) <= max(values) < axis.high
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7


def test_labels_fit_their_chart_and_do_not_overlap(tmp_path, visit):
    cases = [
        synthetic.case("A.run", synthetic.around(n**2), params={"n": str(n), "p": "长" * 99})
        for n in (1, 100, 101, 999)
    ]
    published(synthetic.run(*cases), tmp_path, "zh")
    for chart in visit(tmp_path / "report.html").locator("svg:visible").all():
        frame, *boxes = chart.evaluate("s => [s, ...s.querySelectorAll('text')].map(e => e.getBoundingClientRect())")
        assert all(frame["left"] <= box["left"] and box["right"] <= frame["right"] for box in boxes)
        assert all(one["right"] < other["left"] for one, other in pairwise(boxes) if one["top"] == other["top"])


def test_users_text_stays_text(tmp_path, capsys, visit):
    measured = synthetic.case("A.run", synthetic.around(0.1), params={"p": HOSTILE})
    published(synthetic.run(measured, synthetic.case("B.run", [], failure=f"```\n{HOSTILE}")), tmp_path)
    assert "\x1b" not in capsys.readouterr().out
    page = visit(tmp_path / "report.html")
    assert page.locator("script").count() == 0
    assert "<script>alert(1)</script>" in page.inner_text("table")
    assert "<script>alert(1)</script>" in page.locator(".interval title").text_content()
    html = MarkdownIt("commonmark").enable("table").render((tmp_path / "report.md").read_text())
    assert "<script" not in html
    assert "<a " not in html
    assert "&lt;/script&gt;|`x`[a](b)" in html


def test_a_long_table_is_sorted_and_filtered_on_a_phone(tmp_path, visit):
    cases = [synthetic.case(f"A.run{at}", synthetic.around(at / 10 - 0.55)) for at in range(12)]
    published(synthetic.run(*cases, synthetic.case("A.broken", [], failure="x")), tmp_path)
    page = visit(tmp_path / "report.html")
    page.set_viewport_size({"width": 375, "height": 700})
    table = page.locator("table").first
    names = table.locator("tbody tr:visible td:first-child")
    for order in (range(11, -1, -1), range(12)):
        table.get_by_role("button", name="Change").click()
        assert names.all_inner_texts() == [*(f"A.run{at}" for at in order), "A.broken"]
    page.get_by_role("searchbox").first.fill("RUN1 slower")
    assert names.all_inner_texts() == ["A.run10", "A.run11"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.inner_text(".sides").startswith("Base:")


def test_the_markdown_fits_a_comment_however_many_cases(tmp_path):
    cases = [synthetic.case(f"Broken{at}.run", [], failure="错" * 2000) for at in range(300)]
    published(synthetic.run(*cases), tmp_path)
    text = (tmp_path / "report.md").read_text()
    assert len(text.encode()) < 65_536
    assert "300 failed" in text
    assert "250 more are in `report.html`" in text


@pytest.mark.smoke
def test_reports_are_made_again_from_the_folder(mixed, tmp_path, benchwhy):
    published(mixed, tmp_path / "run")
    done = benchwhy(tmp_path, "report", "--input", "run", "--output", "copy", "--lang", "zh")
    assert (done.status, report_in(tmp_path / "copy")) == (3, report_in(tmp_path / "run"))
    assert "变慢" in (tmp_path / "copy/report.md").read_text()
