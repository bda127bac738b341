"""The sentences of one language, from text/."""

import re
import tomllib
from functools import cache
from pathlib import Path

from benchwhy.model.errors import UserError
from benchwhy.model.notices import Notice
from benchwhy.text import number_format
from benchwhy.text.document import Column, Line, Span, text_of
from benchwhy.text.translation import suggest

_FOLDER = Path(__file__).with_name("reports")
LANGUAGES = tuple(sorted(file.stem for file in _FOLDER.glob("*.toml")))
# The facts of a warning that are stored in English, and the section that has their translations.
_STORED = {"side": "name", "reason": "phrase"}
# A sentence has spaces around a name, which are right for a Latin one only.
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff）]) (?=[\u4e00-\u9fff])")


class Messages:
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
        return text_of(self.line(key, **facts))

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
        facts |= {key: self.translated(str(facts[key]), kind) for key, kind in _STORED.items() if key in facts}
        if "seconds" in facts:
            facts["seconds"] = number_format.duration(float(facts["seconds"]))
        return self.line(f"warning.{notice.code}", **facts)

    def translated(self, stored: str, section: str = "phrase") -> str:
        """Return a failure, or a side's name, which a run stores in English. Other programs' lines stay as they are."""
        if self.language == "en":
            return stored
        return "\n".join(self._translated_line(line, section) for line in stored.split("\n"))

    def _translated_line(self, line: str, section: str) -> str:
        for key, pattern in _english(section).items():
            if found := pattern.fullmatch(line):
                facts = found.groupdict().items()
                said = self.sentences[key].format(
                    **{name: self._translated_line(text, "name") if name == "name" else text for name, text in facts}
                )
                return _SPACE_IN_CHINESE.sub("", said)
        return line


@cache
def _english(section: str) -> dict[str, re.Pattern[str]]:
    sentences = {key: text for key, text in Messages("en").sentences.items() if key.startswith(f"{section}.")}
    return {key: re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(text))) for key, text in sentences.items()}
