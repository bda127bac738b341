"""Builds docs/LANGUAGE/*.md into HTML. A broken link, or a page that one language lacks, fails the build."""

import posixpath
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jinja2
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin

LANGUAGES = {"en": "English", "zh": "中文"}
_MARKDOWN = MarkdownIt("js-default").use(anchors_plugin, max_level=3)
_TEMPLATE = jinja2.Template(Path(__file__).with_name("manual.html").read_text(encoding="utf-8"), autoescape=True)


@dataclass(frozen=True)
class Page:
    """`name` is its path under docs/, such as en/index.md."""

    name: str
    tokens: list[Token]

    @property
    def headings(self) -> list[Token]:
        """The tokens that open a heading."""
        return [token for token in self.tokens if token.type == "heading_open"]

    @property
    def title(self) -> str:
        """The first heading."""
        return self.tokens[1].content.replace("`", "")

    def inline(self, kind: str) -> list[Token]:
        """Return the tokens of one kind inside paragraphs, cells and headings."""
        return [child for token in self.tokens for child in token.children or [] if child.type == kind]

    def links(self) -> Iterator[tuple[Token, str, str]]:
        """Yield each link within the manual, with the page and the anchor that it leads to."""
        for token in self.inline("link_open"):
            url = urlsplit(str(token.attrs["href"]))
            if not url.scheme:
                target = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), unquote(url.path)))
                yield token, target if url.path else self.name, unquote(url.fragment)


def read(docs: Path) -> dict[str, Page]:
    """Parse every page."""
    files = [file for language in LANGUAGES for file in sorted((docs / language).glob("*.md"))]
    pages = [
        Page(file.relative_to(docs).as_posix(), _MARKDOWN.parse(file.read_text(encoding="utf-8-sig"))) for file in files
    ]
    return {page.name: page for page in pages}


def faults(pages: dict[str, Page]) -> Iterator[str]:
    """Yield what is wrong with the manual."""
    for name, page in pages.items():
        language, _, file = name.partition("/")
        for twin in (f"{other}/{file}" for other in LANGUAGES if other != language):
            if twin not in pages:
                yield f"{name}: there is no {twin}"
            elif [heading.tag for heading in page.headings] != [heading.tag for heading in pages[twin].headings]:
                yield f"{name}: its headings differ from those of {twin}"
        if file != "index.md" and name not in _contents(pages, language):
            yield f"{name}: index.md does not link to it"
        for token, target, anchor in page.links():
            if target not in pages or anchor not in {"", *(heading.attrs["id"] for heading in pages[target].headings)}:
                yield f"{name}: broken link {unquote(str(token.attrs['href']))}"
        # CommonMark does not see emphasis between Chinese punctuation and a letter.
        yield from (f"{name}: stray ** in {text.content}" for text in page.inline("text") if "**" in text.content)


def write(pages: dict[str, Page], site: Path) -> None:
    """Write the HTML, in place of any earlier build."""
    contents = {language: _contents(pages, language) for language in LANGUAGES}
    for language in LANGUAGES:
        shutil.rmtree(site / language, ignore_errors=True)
        (site / language).mkdir(parents=True)
    for name, page in pages.items():
        language = name.partition("/")[0]
        for token, _, _ in page.links():
            token.attrs["href"] = re.sub(r"\.md(?=#|$)", ".html", str(token.attrs["href"]))
        html = _TEMPLATE.render(
            language=language,
            languages=LANGUAGES,
            stem=Path(name).stem,
            title=page.title,
            contents={Path(other).stem: pages[other].title for other in contents[language]},
            body=_MARKDOWN.renderer.render(page.tokens, _MARKDOWN.options, {}),
        )
        # A browser shows a line break as a space, which Chinese does not have between its characters.
        joined = re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])", "", html)
        (site / name).with_suffix(".html").write_text(joined, encoding="utf-8")


def _contents(pages: dict[str, Page], language: str) -> list[str]:
    index = f"{language}/index.md"
    linked = [target for _, target, _ in pages[index].links()] if index in pages else []
    return list(dict.fromkeys(name for name in (index, *linked) if name in pages and name.startswith(language)))


def main(docs: Path, site: Path) -> None:
    """Check the manual, and build it."""
    pages = read(docs)
    if found := list(faults(pages)) if pages else [f"{docs} has no pages"]:
        sys.exit("\n".join(found))
    write(pages, site)
    print(f"Built {len(pages)} pages: {', '.join(str(site / language / 'index.html') for language in LANGUAGES)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
