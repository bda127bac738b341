"""What `nox -s pictures` generates: that it is up to date, and that it follows its sources."""

import shutil
from xml.etree import ElementTree

import pytest

from dev.pictures import architecture, outputs, screenshots, texts
from dev.scratch import ROOT

_CONTRACTS = """
[tool.importlinter]
root_package = "shop"
contracts = [
    { type = "layers", containers = ["shop"], layers = ["cli", "orders | stock"] },
    { type = "layers", containers = ["shop.orders"], layers = ["basket"] },
]
"""
_DOCSTRINGS = {
    "__init__.py": "A shop.",
    "cli.py": "The `shop` command.",
    "orders/__init__.py": "Orders & refunds.\n\nThe details.",
    "orders/basket.py": "A basket.",
    "stock/__init__.py": "What is in stock.",
}


def test_the_quoted_output_and_the_picture_of_the_architecture_are_up_to_date():
    outdated = [str(file.relative_to(ROOT)) for file in texts.outdated(ROOT)]
    assert outdated == [], "Make them anew with `nox -s pictures -- --text`."


def test_an_edit_of_quoted_output_is_found_and_undone(tmp_path):
    for name in ("README.md", "README.zh.md", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "tools").symlink_to(ROOT / "tools")
    readme = tmp_path / "README.md"
    written = readme.read_text("utf-8")
    readme.write_text(written.replace("not reached", "unchanged"), "utf-8")
    assert texts.outdated(tmp_path)[readme] == written


def test_only_marked_blocks_are_filled_in():
    page = "```sh\nls\n```\n\n```text generated=a\nold\n```\n\n```text generated=b\n```\n"
    expected = "```sh\nls\n```\n\n```text generated=a\nnew\n```\n\n```text generated=b\none\ntwo\n```\n"
    assert outputs.filled(page, {"a": "new", "b": "one\ntwo"}) == expected


def test_the_picture_has_each_contracts_layers_and_the_first_lines_of_the_docstrings(tmp_path):
    (tmp_path / "pyproject.toml").write_text(_CONTRACTS)
    for name, docstring in _DOCSTRINGS.items():
        file = tmp_path / "tools/shop" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'"""{docstring}"""\n')
    picture = ElementTree.fromstring(architecture.svg(architecture.read(tmp_path)))
    heights = {text.text: float(text.get("y")) for text in picture.iterfind("{*}text[@y]")}
    assert {"The shop command.", "Orders & refunds.", "A basket.", "What is in stock."} < heights.keys()
    assert "The details." not in heights
    assert heights["cli.py"] < heights["orders/"] == heights["stock/"] < heights["basket.py"]


@pytest.mark.nightly
def test_the_script_takes_every_screenshot_of_the_manual(browser, tmp_path):
    screenshots.write(browser, tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {file.name for file in ROOT.glob("docs/images/*.png")}
