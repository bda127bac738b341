"""The sentences of one language, from text/."""

import re
import tomllib
from pathlib import Path

from benchwhy.errors import UserError, suggest
from benchwhy.notices import Notice
from benchwhy.report import figures
from benchwhy.report.document import Column, Line, Span

_FOLDER = Path(__file__).with_name("text")
LANGUAGES = tuple(sorted(file.stem for file in _FOLDER.glob("*.toml")))


class Words:
    """In a sentence, `backticks` mark code and {braces} a fact. A fact is never read as markup."""

    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise UserError(f"--lang cannot be '{language}'. {suggest(language, LANGUAGES)}")
        self.language = language
        sections = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
        self.sentences: dict[str, str] = {
            f"{name}.{key}": text for name, section in sections.items() for key, text in section.items()
        }

    def text(self, key: str, **facts: object) -> str:
        """Return a sentence without its markup."""
        return "".join(span.text for span in self.line(key, **facts))

    def line(self, key: str, **facts: object) -> Line:
        """Return a sentence."""
        parts = re.split("`", self.sentences[key])
        return [Span(part.format(**facts), "code" if at % 2 else "") for at, part in enumerate(parts) if part]

    def column(self, key: str, *, figures: bool = False, essential: bool = True) -> Column:
        """Return a column with its title."""
        return Column(self.text(f"column.{key}"), figures, essential)

    def warning(self, notice: Notice) -> Line:
        """Return a warning with its advice."""
        facts = dict(notice.facts)
        if "seconds" in facts:
            facts["seconds"] = figures.duration(float(facts["seconds"]))
        return self.line(f"warning.{notice.code}", **facts)
