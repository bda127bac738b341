"""The manual's build, and the faults that must fail it."""

import re
import shutil

import pytest

from dev.manual import checks, pages, reference
from dev.manual.__main__ import main
from dev.scratch import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    main(ROOT / "docs", folder := tmp_path_factory.mktemp("site"))
    return folder


def test_navigation_the_language_switch_and_highlighting(site, visit):
    page = visit(site / "en/index.html")
    assert page.locator("pre span.kn").count() > 0
    page.click("nav a[href='method.html']")
    page.get_by_role("link", name="中文").click()
    assert page.url.endswith("zh/method.html")
    assert re.search("[\u4e00-\u9fff]", page.inner_text("h1"))


def test_every_page_fits_a_phone_and_has_its_images(site, visit):
    page = visit(site / "en/index.html", viewport={"width": 375, "height": 700})
    for file in site.glob("*/*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 375, file
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), file


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("en/tasks.md", "(growth.md)", "(growth.md#gone)", "broken link en/growth.md#gone"),
        ("en/tasks.md", "(growth.md)", "(gone.md)", "broken link en/gone.md"),
        ("en/index.md", "compare-en.png", "gone.png", "missing image images/gone.png"),
        ("en/growth.md", "## Two refs", "## More\n## Two refs", "its headings differ"),
        ("zh/growth.md", "--base main", "--base dev", "its commands differ"),
        ("zh/growth.md", "## 如何解读", "## 如何解读\n**注意：**这里", "markup did not render"),
        ("zh/growth.md", "## 如何解读", "## 如何解读\n这是*“重点”*所在", "markup did not render"),
        ("zh/tasks.md", "`bisect`", "`search`", "it lacks bisect"),
        ("zh/reports.md", "`heap-grew`", "`heap-rose`", "it lacks heap-grew"),
        ("zh/suites.md", "`--pairs N`", "`--rounds N`", "there is no --rounds"),
        ("en/settings.md", "`cache.limit`", "`cache.size`", "there is no cache.size"),
        ("en/growth.md", "scale --over", "scale --across", "scale has no --across"),
    ],
)
def test_a_fault_fails_the_build(tmp_path, file, old, new, fault):
    docs = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    (docs / file).write_text((docs / file).read_text().replace(old, new))
    with pytest.raises(SystemExit, match=re.escape(f"{file}: {fault}")):
        main(docs, tmp_path / "site")


def test_a_page_in_one_language_only(tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/index.md").write_text("# A")
    assert list(checks.faults(pages.read(tmp_path), tmp_path)) == ["en/index.md: there is no zh/index.md"]


def test_a_page_that_the_navigation_lacks(tmp_path):
    for language in pages.LANGUAGES:
        (tmp_path / language).mkdir()
        (tmp_path / language / "extra.md").write_text("# A")
    faults = list(checks.faults(pages.read(tmp_path), tmp_path))
    assert faults[0].startswith("en/extra.md: it is not in the navigation")


def test_the_english_manual_has_under_20000_words():
    words = [word for page in ROOT.glob("docs/en/*.md") for word in page.read_text().split()]
    assert 0 < len(words) < 20_000


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_readmes_commands_and_links_are_real(name):
    text = (ROOT / name).read_text()
    assert list(reference.of_commands(text)) == []
    assert [link for link in re.findall(r"\]\((.+?)\)", text) if not (ROOT / link).is_file()] == []
