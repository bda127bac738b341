"""The manual's screenshots, each of a part of the report on a stored run."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, FloatRect, Page

from benchwhy.text.translation import LANGUAGES
from dev.pictures.stored_runs import RUNS
from dev.scratch import BENCHWHY, ROOT

_RELEASED = ROOT / "tools/tests/released"
_WIDTH = 1200
_MARGIN = 12


@dataclass(frozen=True)
class _Screenshot:
    """What `task` reports on `stored`, from the first element that one CSS selector finds to the first of another."""

    name: str
    task: str
    stored: Path
    top: str
    bottom: str


_SCREENSHOTS = (
    _Screenshot("compare", "report", RUNS / "compare", top="h1", bottom="figure"),
    _Screenshot("case", "report", RUNS / "compare", top="details", bottom="details"),
    _Screenshot("bisect", "report", _RELEASED / "bisect", top="h1", bottom="h2 + .scroll"),
    _Screenshot("deadlock", "report", RUNS / "deadlock", top="h2", bottom="figure"),
    _Screenshot("history", "history", _RELEASED / "history-step", top="h1", bottom="details"),
)


def write(browser: Browser, images: Path) -> None:
    """Take every screenshot in each language, as NAME-LANGUAGE.png in a folder."""
    page = browser.new_page(offline=True, viewport={"width": _WIDTH, "height": _WIDTH})
    with page, tempfile.TemporaryDirectory() as folder:
        for screenshot in _SCREENSHOTS:
            for language in LANGUAGES:
                name = f"{screenshot.name}-{language}"
                page.goto(_report(screenshot, language, Path(folder) / name).as_uri())
                # A failure's text ends in the path of its log, which is of no use to a reader of the manual.
                page.evaluate("document.querySelectorAll('main > pre').forEach(each => each.remove())")
                page.screenshot(path=images / f"{name}.png", full_page=True, clip=_area(page, screenshot))


def _report(screenshot: _Screenshot, language: str, output: Path) -> Path:
    """Write the report, and return its page. The exit status tells the run's verdict, and so says nothing here."""
    flags = ["--input", str(screenshot.stored), "--output", str(output), "--lang", language]
    command = [*BENCHWHY, screenshot.task, *flags]
    subprocess.run(command, cwd=output.parent, stdout=subprocess.DEVNULL, check=False)
    if not (output / "report.html").is_file():
        sys.exit(f"benchwhy made no report on {screenshot.stored}.")
    return output / "report.html"


def _area(page: Page, screenshot: _Screenshot) -> FloatRect:
    top = page.locator(screenshot.top).first.evaluate("element => element.getBoundingClientRect().top")
    bottom = page.locator(screenshot.bottom).first.evaluate("element => element.getBoundingClientRect().bottom")
    return {"x": 0, "y": top - _MARGIN, "width": _WIDTH, "height": bottom - top + 2 * _MARGIN}
