"""A document as one HTML file that needs no network."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from benchwhy.text.document import Block


def render(blocks: Sequence[Block], title: str, language: str) -> str:
    """Return the page."""
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html").render(blocks=blocks, title=title, language=language)
