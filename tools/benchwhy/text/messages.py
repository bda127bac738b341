"""The sentences of one language, from text/."""

import re
import tomllib
from functools import cache
from pathlib import Path

from benchwhy.model.notices import Failure, Notice
from benchwhy.text import number_format, translation
from benchwhy.text.document import Column, Line, Span, text_of

_FOLDER = Path(__file__).with_name("reports")
# The facts of a warning that are stored in English, and the section that has their translations.
_STORED = {"side": "name", "reason": "failure"}
# A sentence has spaces around a name, which are right for a Latin one only.
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff）]) (?=[\u4e00-\u9fff])")


class Messages:
    """In a sentence, `backticks` mark code and {braces} a fact. A fact is never read as markup."""

    def __init__(self, language: str | None = None) -> None:
        self.language = language = language or translation.language()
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

    def failure(self, failure: Failure | str) -> str:
        """Return a failure's lines: what happened, the program's own words, any advice, and where the log is."""
        if isinstance(failure, str):
            return self.translated(failure, "failure")
        facts = {key: self.translated(fact, "name") if key == "name" else fact for key, fact in failure.facts.items()}
        log_key = "failure.whole-log" if failure.code == "build" else "failure.log"
        lines = [
            self.sentences[f"failure.{failure.code}"].format(**facts),
            failure.output,
            *(self.sentences[f"failure.{code}"] for code in facts.get("advice", "").split()),
            self.sentences[log_key].format(log=failure.log) if failure.log else "",
        ]
        return "\n".join(filter(None, [_SPACE_IN_CHINESE.sub("", lines[0]), *lines[1:]]))

    def translated(self, stored: str, section: str) -> str:
        """Return a side's name, or a failure that version 0.1.0 stored as English text. Other lines stay as they are."""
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
