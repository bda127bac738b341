"""`nox -s pictures`: makes the manual's quoted output, its screenshots and the picture of the architecture."""

import argparse
import shutil

from playwright.sync_api import sync_playwright

from dev.pictures import screenshots, stored_runs, texts
from dev.scratch import ROOT


def main() -> None:
    """Make them all from the stored runs and the tree."""
    parser = argparse.ArgumentParser(prog="nox -s pictures --", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--measure", action="store_true", help="first measure the stored runs anew, in minutes")
    choice.add_argument("--text", action="store_true", help="leave out the screenshots, which need Chromium")
    flags = parser.parse_args()
    if flags.measure:
        stored_runs.measure_tutorial()
        stored_runs.measure_deadlock()
    for file, text in texts.outdated(ROOT).items():
        file.write_text(text, encoding="utf-8")
        print(f"Wrote {file.relative_to(ROOT)}")
    if not flags.text:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            screenshots.write(browser, ROOT / "docs/images")
        print("Wrote the screenshots in docs/images")


if __name__ == "__main__":
    main()
