"""The reports' sentences in one language, from reports/."""

import re
import tomllib
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from benchwhy.model.notices import Failure, Notice
from benchwhy.text import number_format, translation
from benchwhy.text.document import Column, Line, Span, joined, text_of

_FOLDER = Path(__file__).with_name("reports")
# The facts of a warning that are stored in English, and the section that has their translations.
_STORED = {"side": "name", "reason": "failure"}
# A sentence has spaces around a name, which are right for a Latin one only.
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff）]) (?=[\u4e00-\u9fff])")
_NUMERIC_COLUMN = re.compile(
    r"change|interval|base|head|score|error|value|cv|allocation|pairs|forks|time|share|bytes|lock_wait|calls|cpu|date|fixed|expected"
    r"|(base_)?exponent|\w+_amount"
)


class Messages:
    """The sentences of a language. `Backticks` mark code and {braces} a fact. A fact is never read as markup."""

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
        parts = enumerate(self.sentences[key].split("`"))
        return [Span(part.format(**facts), "code" if index % 2 else "") for index, part in parts if part]

    def join(self, lines: Sequence[Line], kind: str = "sentences") -> Line:
        """Join the lines that are not empty, as "sentences" or as a "list"."""
        return joined(lines, self.text(f"join.{kind}"))

    def columns(self, *keys: str, optional: Collection[str] = ()) -> list[Column]:
        """Return a table's columns. A narrow terminal may drop the `optional` ones."""
        return [
            Column(self.text(f"column.{key}"), bool(_NUMERIC_COLUMN.fullmatch(key)), essential=key not in optional)
            for key in keys
        ]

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
            return self.translated(failure)
        facts = {key: self.translated(fact, "name") if key == "name" else fact for key, fact in failure.facts.items()}
        log_key = "failure.whole-log" if failure.code == "build" else "failure.log"
        lines = [
            self.sentences[f"failure.{failure.code}"].format(**facts),
            failure.output,
            *(self.sentences[f"failure.{code}"] for code in facts.get("advice", "").split()),
            self.sentences[log_key].format(log=failure.log) if failure.log else "",
        ]
        return "\n".join(filter(None, [_SPACE_IN_CHINESE.sub("", lines[0]), *lines[1:]]))

    def translated(self, stored: str, section: str = "failure") -> str:
        """Return a side's name, or a failure that version 0.1.0 stored as English text. Other lines are kept."""
        if self.language == "en":
            return stored
        return "\n".join(self._translated_line(line, section) for line in stored.split("\n"))

    def _translated_line(self, line: str, section: str) -> str:
        for key, pattern in _english_patterns(section).items():
            if match := pattern.fullmatch(line):
                facts = match.groupdict().items()
                sentence = self.sentences[key].format(
                    **{name: self._translated_line(text, "name") if name == "name" else text for name, text in facts}
                )
                return _SPACE_IN_CHINESE.sub("", sentence)
        return line


@cache
def _english_patterns(section: str) -> dict[str, re.Pattern[str]]:
    sentences = {key: text for key, text in Messages("en").sentences.items() if key.startswith(f"{section}.")}
    return {key: re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(text))) for key, text in sentences.items()}
