"""Reports of runs whose right answers are known."""

import re
import string
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

import made
from benchwhy.model.errors import UserError
from benchwhy.model.run import ForkPair
from benchwhy.report import publish, svg
from benchwhy.store import run_store
from benchwhy.text import number_format
from benchwhy.text.messages import Messages
from dev.scratch import ROOT, report_in

HOSTILE = "<script>alert(1)</script>|`x`[a](b)\x1b[31m{0}"


@pytest.fixture
def mixed():
    return made.run(
        made.case("Same.run", made.around(0)),
        made.case("Quick.run", made.around(-0.2)),
        made.case("Slow.run", made.around(0.06), "thrpt"),
        made.case("Noisy.run", made.around(0.01, 0.05)),
        made.case("New.run", [], only_in="head"),
    )


def published(run, folder, language="en"):
    run_store.save(folder, run)
    return publish.publish(run, folder, Messages(language))


def test_the_fields_that_scripts_rely_on(mixed, tmp_path):
    assert published(mixed, tmp_path).status == 3
    report = report_in(tmp_path)
    assert (report["schema"], report["kind"], report["diagnostic"]) == ("benchwhy/1", "compare", False)
    _, _, slow, noisy, new = report["cases"]
    assert [case["verdict"] for case in report["cases"]] == ["unchanged", "faster", "slower", "inconclusive", "added"]
    assert (slow["benchmark"], slow["params"], slow["mode"], slow["unit"]) == ("a.b.Slow.run", {}, "thrpt", "ops/ns")
    assert slow["score"] == pytest.approx(1 / 1060, 0.001)
    assert slow["change"]["low"] < 0.06 < slow["change"]["high"] < 0.065
    assert slow["pairs"] == pytest.approx(made.around(0.06), abs=0.002)
    assert noisy["seconds_to_settle"] > 36
    assert {warning["code"] for warning in noisy["warnings"]} == {"needs-time", "noisy-between-forks"}
    assert not {"change", "score", "pairs"} & new.keys()


@pytest.mark.parametrize(("heads", "shown"), [([200, 200, 200], "| 100 B → 200 B |"), ([60, 100, 200], "| 120 B |")])
def test_allocation_is_shown_as_changed_only_beyond_noise(tmp_path, heads, shown):
    case = made.case("A.run", [0])
    case.trials = [
        ForkPair([made.fork([1000], allocated_bytes=8000 * each) for each in (100, head)], 3) for head in heads
    ]
    published(made.run(case), tmp_path)
    assert shown in (tmp_path / "report.md").read_text()


def test_a_failure_wins_over_a_slowdown(mixed, tmp_path):
    mixed.cases[0].failure = "It threw."
    assert published(mixed, tmp_path).status == 4
    assert report_in(tmp_path)["cases"][0]["verdict"] == "failed"


def test_the_worst_comes_first_everywhere(mixed, tmp_path, capsys, visit):
    published(mixed, tmp_path)
    page = visit(tmp_path / "report.html")
    texts = capsys.readouterr().out, (tmp_path / "report.md").read_text(), page.inner_text("main")
    for text in texts:
        assert list(dict.fromkeys(re.findall(r"(\w+)\.run", text))) == ["Slow", "Noisy", "Quick", "Same", "New"]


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
    cases = [made.case("A.run", made.around(n**2), params={"n": str(n), "p": "长" * 99}) for n in (1, 100, 101, 999)]
    published(made.run(*cases), tmp_path, "zh")
    for chart in visit(tmp_path / "report.html").locator("svg:visible").all():
        frame, *boxes = chart.evaluate("s => [s, ...s.querySelectorAll('text')].map(e => e.getBoundingClientRect())")
        assert all(frame["left"] <= box["left"] and box["right"] <= frame["right"] for box in boxes)
        assert all(one["right"] < other["left"] for one, other in pairwise(boxes) if one["top"] == other["top"])


def test_users_text_stays_text(tmp_path, capsys, visit):
    measured = made.case("A.run", made.around(0.1), params={"p": HOSTILE})
    published(made.run(measured, made.case("B.run", [], failure=f"```\n{HOSTILE}")), tmp_path)
    assert "\x1b" not in capsys.readouterr().out
    page = visit(tmp_path / "report.html")
    assert page.locator("script").count() == 0
    assert "<script>alert(1)</script>" in page.inner_text("table")
    assert "<script>alert(1)</script>" in page.locator(".interval title").text_content()
    html = MarkdownIt("commonmark").enable("table").render((tmp_path / "report.md").read_text())
    assert ("<script" in html, "<a " in html, "&lt;/script&gt;|`x`[a](b)" in html) == (False, False, True)


def test_the_markdown_fits_a_comment_however_many_cases(tmp_path):
    cases = [made.case(f"Broken{at}.run", [], failure="错" * 2000) for at in range(300)]
    published(made.run(*cases), tmp_path)
    text = (tmp_path / "report.md").read_text()
    assert len(text.encode()) < 65_536
    assert "300 failed" in text
    assert "250 more are in `report.html`" in text


def test_reports_are_made_again_from_the_folder(mixed, tmp_path, benchwhy):
    published(mixed, tmp_path / "run")
    done = benchwhy(tmp_path, "report", "--input", "run", "--output", "copy", "--lang", "zh")
    assert (done.status, report_in(tmp_path / "copy")) == (3, report_in(tmp_path / "run"))
    assert "变慢" in (tmp_path / "copy/report.md").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [("run.json", b"benchwhy/1", b"benchwhy/9", "Upgrade"), ("case-2.json", b"}", b"", "case-2.json is not as")],
)
def test_a_run_that_cannot_be_read_says_why(mixed, tmp_path, file, old, new, message):
    run_store.save(tmp_path, mixed)
    path = tmp_path / "raw" / file
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(UserError, match=message):
        run_store.load(tmp_path)


def test_a_run_is_stored_whole(mixed, tmp_path):
    run_store.save(tmp_path, mixed)
    assert run_store.load(tmp_path) == mixed


def test_both_languages_have_every_sentence_with_the_same_facts():
    def facts(language):
        sentences = Messages(language).sentences.items()
        return {key: {name for _, name, _, _ in string.Formatter().parse(text) if name} for key, text in sentences}

    assert facts("zh") == facts("en")


def test_every_warning_has_a_sentence():
    source = "".join(file.read_text() for file in (ROOT / "tools/benchwhy").rglob("*.py"))
    codes = {f"warning.{code}" for code in re.findall(r'notice\("([\w-]+)"', source)}
    assert len(codes) > 8
    assert codes <= Messages("en").sentences.keys()


@pytest.mark.parametrize(
    ("stored", "chinese"),
    [
        (
            "The fork of working tree with -Xmx1g threw.\n  Oops: {0}",
            "工作区（-Xmx1g）的 fork 抛出了异常。\n  Oops: {0}",
        ),
        ("The build of pull request 7 failed:\nThe whole log is a.log", "拉取请求 7 构建失败：\n完整日志：a.log"),
        ("0.test of merge base deadlocked.", "合并基点的 0.test 发生死锁。"),
    ],
)
def test_a_stored_failure_is_told_in_chinese(stored, chinese):
    assert (Messages("zh").translated(stored), Messages("en").translated(stored)) == (chinese, stored)
