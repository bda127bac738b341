"""`nox -s screenshots -- NAME PAGE`: the top of a report, as docs/images/NAME.png."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from dev.scratch import ROOT

_WIDTH, _HEIGHT = 1200, 640


def main(name: str, page_file: Path) -> None:
    """Take the picture with the installed Chromium."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": _WIDTH, "height": _HEIGHT})
        page.goto(page_file.resolve().as_uri())
        # A failure's text ends in the path of its log, which is of no use to a reader of the manual.
        page.evaluate("document.querySelectorAll('main > pre').forEach(each => each.remove())")
        page.screenshot(path=ROOT / f"docs/images/{name}.png")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
