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
# A sentence has spaces around a name, which are right for a Latin one only.
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff）]) (?=[\u4e00-\u9fff])")
_NUMERIC_COLUMN = re.compile(
    r"change|interval|base|head|score|error|value|cv|allocation|pairs|forks|time|share|bytes|lock_wait|calls|cpu|date|fixed|expected"
    r"|cases|reached|may-run|untraced|(base_)?exponent|\w+_amount"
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
        facts = dict(self.worded(notice).facts)
        if "side" in facts:
            facts["side"] = self.side_name(str(facts["side"]))
        if "seconds" in facts:
            facts["seconds"] = number_format.duration(float(facts["seconds"]))
        return self.line(f"warning.{notice.code}", **facts)

    def worded(self, notice: Notice) -> Notice:
        """Return a notice that has the text of its failure among its facts."""
        if notice.failure is None:
            return notice
        return Notice(notice.code, notice.facts | {"reason": self.failure(notice.failure)})

    def failure(self, failure: Failure | str) -> str:
        """Return a failure's lines: what happened, the program's own words, any advice, and where the log is."""
        if isinstance(failure, str):
            return failure
        facts = dict(failure.facts)
        if "name" in facts:
            facts["name"] = self.side_name(facts["name"])
        log_key = "failure.whole-log" if failure.code == "build" else "failure.log"
        lines = [
            self.sentences[f"failure.{failure.code}"].format(**facts),
            failure.output,
            *(self.sentences[f"failure.{code}"] for code in facts.get("advice", "").split()),
            self.sentences[log_key].format(log=failure.log) if failure.log else "",
        ]
        return "\n".join(filter(None, [_SPACE_IN_CHINESE.sub("", lines[0]), *lines[1:]]))

    def side_name(self, name: str) -> str:
        """Return the name of a side or of its process. It is a report's field, so it is stored in English."""
        if self.language == "en":
            return name
        for key, form in _forms_of_names().items():
            if match := form.fullmatch(name):
                parts = match.groupdict()
                if "name" in parts:
                    parts["name"] = self.side_name(parts["name"])
                return _SPACE_IN_CHINESE.sub("", self.sentences[key].format(**parts))
        return name


@cache
def _forms_of_names() -> dict[str, re.Pattern[str]]:
    """Return a pattern for each way to name a side, such as "pull request {number}", with a group for each part."""
    forms = {}
    for key, text in Messages("en").sentences.items():
        if key.startswith("name."):
            forms[key] = re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(text)))
    return forms
