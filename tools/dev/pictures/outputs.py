"""The output that the pages quote. A block of code that opens as in "```console generated=compare" is filled in."""

import io
import os
import re
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from rich.text import Text

from benchwhy.report import publish
from benchwhy.store import run_store
from benchwhy.text import translation
from dev.pictures import stored_runs

_BLOCK = re.compile(r"^(?P<opening>```\w+ generated=(?P<name>\S+)\n).*?^```$", re.MULTILINE | re.DOTALL)
# A table drops its optional columns to fit a terminal. This one is narrow enough for a page on the web.
_TERMINAL = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100", "LINES": "40"}
_OMITTED = "..."


def filled(page: str, outputs: Mapping[str, str]) -> str:
    """Return a page with each of its marked blocks made anew."""
    return _BLOCK.sub(lambda block: f"{block['opening']}{outputs[block['name']]}\n```", page)


def by_name(language: str) -> dict[str, str]:
    """Return the text of each block, from the tutorial's stored runs."""
    headline, table, *_ = _paragraphs(stored_runs.RUNS / "compare", language)
    _headline, _caution, heading, suspects, reasons, *_ = _paragraphs(stored_runs.RUNS / "explain", language)
    flags = () if language == "en" else ("--lang", language)
    listing = (stored_runs.RUNS / "list.txt").read_text(encoding="utf-8").rstrip()
    edit = (stored_runs.RUNS / "edit.diff").read_text(encoding="utf-8").splitlines()
    return {
        "list": _session(stored_runs.LIST, listing),
        "edit": "\n".join(line for line in edit if line.startswith(("- ", "+ "))),
        "compare": _session([*stored_runs.COMPARE, *flags], f"{headline}\n\n{table}\n{_OMITTED}"),
        "explain": _session(
            [*stored_runs.EXPLAIN, *flags], f"{_OMITTED}\n{heading}\n\n{suspects}\n\n{reasons}\n{_OMITTED}"
        ),
    }


def _session(arguments: Sequence[str], printed: str) -> str:
    return f"$ benchwhy {shlex.join(arguments)}\n{printed}"


def _paragraphs(run: Path, language: str) -> list[str]:
    """Return what a terminal shows of a stored run, without colours, split at its empty lines."""
    printed = io.StringIO()
    earlier = translation.language()
    translation.use_language(language)
    try:
        with (
            tempfile.TemporaryDirectory() as folder,
            patch.dict(os.environ, _TERMINAL, clear=True),
            redirect_stdout(printed),
        ):
            publish.publish(run_store.load(run), Path(folder))
    finally:
        translation.use_language(earlier)
    lines = Text.from_ansi(printed.getvalue()).plain.splitlines()
    return "\n".join(line.rstrip() for line in lines).split("\n\n")
