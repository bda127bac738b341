"""A document as one HTML file that needs no network."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

import jinja2

from benchwhy.text.document import Block, Line, Table
from benchwhy.text.messages import Messages

_TEMPLATES = Path(__file__).with_name("templates")
# A table with more rows than this can be sorted and filtered.
_MOST_PLAIN_ROWS = 10


def render(blocks: Sequence[Block], kind: str, sides: Line, messages: Messages) -> str:
    """Return the page of a kind of run. It allows no script but its own."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    long_tables = [block for block in blocks if isinstance(block, Table) and len(block.rows) > _MOST_PLAIN_ROWS]
    script = (_TEMPLATES / "tables.js").read_text(encoding="utf-8") if long_tables else ""
    return environment.get_template("page.html").render(
        blocks=blocks,
        title=messages.text(f"title.{kind}"),
        sides=sides,
        language=messages.language,
        long_tables=set(map(id, long_tables)),
        id_of=id,
        filter_label=messages.text("lead.filter"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
