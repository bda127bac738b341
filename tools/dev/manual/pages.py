"""The manual's pages, parsed."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

LANGUAGES = {"en": "English", "zh": "中文"}
# The pages of each language, in the order of the navigation.
CONTENTS = (
    "index",
    "tutorial",
    "comparing",
    "suites",
    "metrics",
    "explaining",
    "bisecting",
    "growth",
    "ci",
    "history",
    "harnesses",
    "projects",
    "faults",
    "settings",
    "tasks",
    "reports",
    "glossary",
    "method",
    "figures",
    "developing",
)


def _highlighted(text: str, language: str, _options: str) -> str:
    return highlight(text, get_lexer_by_name(language or "text"), HtmlFormatter(nowrap=True))


MARKDOWN = MarkdownIt("js-default", {"highlight": _highlighted}).use(anchors_plugin, max_level=3)


@dataclass(frozen=True)
class Page:
    """`name` is its path under docs/, such as en/index.md."""

    name: str
    tokens: list[Token]

    @property
    def language(self) -> str:
        """The name of its folder."""
        return self.name.partition("/")[0]

    @property
    def stem(self) -> str:
        """Its file's name without the suffix, which is the same in every language."""
        return Path(self.name).stem

    @property
    def headings(self) -> list[tuple[str, str, str]]:
        """The tag, the anchor and the text of each heading."""
        return [
            (token.tag, str(token.attrs["id"]), following.content.replace("`", ""))
            for token, following in zip(self.tokens, self.tokens[1:], strict=False)
            if token.type == "heading_open"
        ]

    @property
    def title(self) -> str:
        """The first heading."""
        return self.headings[0][2]

    @property
    def examples(self) -> list[str]:
        """The text of each block of code."""
        return [token.content for token in self.tokens if token.type == "fence"]

    def inline(self, kind: str) -> list[Token]:
        """Return the tokens of one kind inside paragraphs, cells and headings."""
        return [child for token in self.tokens for child in token.children or [] if child.type == kind]

    def links(self, kind: str = "link_open") -> Iterator[tuple[Token, str, str]]:
        """Yield each link or image within the manual, with the file and the anchor that it leads to."""
        for token in self.inline(kind):
            url = urlsplit(str(token.attrs.get("href") or token.attrs["src"]))
            if not url.scheme:
                target = posixpath.normpath(posixpath.join(self.language, unquote(url.path)))
                yield token, target if url.path else self.name, unquote(url.fragment)


def read(docs: Path) -> dict[str, Page]:
    """Parse every page."""
    files = [file for language in LANGUAGES for file in sorted((docs / language).glob("*.md"))]
    names = {file.relative_to(docs).as_posix(): file for file in files}
    return {name: Page(name, MARKDOWN.parse(file.read_text(encoding="utf-8-sig"))) for name, file in names.items()}
