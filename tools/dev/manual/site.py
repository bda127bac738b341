"""The pages as HTML that needs no network and no script."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import jinja2
from pygments.formatters import HtmlFormatter

from dev.manual.pages import CONTENTS, LANGUAGES, MARKDOWN, Page

_HERE = Path(__file__).parent
_MENU = {"en": "Contents", "zh": "目录"}
# A browser shows a line break as a space, which Chinese has neither between its characters nor after its punctuation.
_BREAK_IN_CHINESE = re.compile(
    r"(?<=[\u3000-\u303f\uff00-\uffef])\n|(?<=[\u4e00-\u9fff])\n(?=[\u3000-\u9fff\uff00-\uffef])"
)
_FRONT = '<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0; url=en/index.html">\n'


def write(pages: Mapping[str, Page], docs: Path, site: Path) -> None:
    """Write the site, in place of any earlier build."""
    template = jinja2.Template((_HERE / "page.html").read_text(encoding="utf-8"), autoescape=True)
    for folder in (*LANGUAGES, "images"):
        shutil.rmtree(site / folder, ignore_errors=True)
        (site / folder).mkdir(parents=True)
    for image in docs.glob("images/*"):
        shutil.copy(image, site / "images")
    (site / "index.html").write_text(_FRONT)
    (site / "style.css").write_text(_style(), encoding="utf-8")
    for name, page in pages.items():
        order = [(stem, pages[f"{page.language}/{stem}.md"].title) for stem in CONTENTS]
        at = CONTENTS.index(page.stem)
        html = template.render(
            page=page,
            stem=page.stem,
            languages=LANGUAGES,
            menu=_MENU[page.language],
            order=order,
            before=order[at - 1] if at else None,
            after=order[at + 1] if at + 1 < len(order) else None,
            body=_body(page),
        )
        (site / name).with_suffix(".html").write_text(html, encoding="utf-8")


def _body(page: Page) -> str:
    for token, _, _ in page.links():
        token.attrs["href"] = re.sub(r"\.md(?=#|$)", ".html", str(token.attrs["href"]))
    html = MARKDOWN.renderer.render(page.tokens, MARKDOWN.options, {})
    html = html.replace("<table>", '<div class="scroll"><table>').replace("</table>", "</table></div>")
    html = re.sub(r'<img src="([^"]+)"[^>]*>', r'<a href="\1">\g<0></a>', html)
    parts = re.split(r"(<pre>.*?</pre>)", html, flags=re.DOTALL)
    return "".join(part if at % 2 else _BREAK_IN_CHINESE.sub("", part) for at, part in enumerate(parts))


def _style() -> str:
    parts = [(_HERE / "style.css").read_text(encoding="utf-8")]
    for scheme, name in (("light", "xcode"), ("dark", "github-dark")):
        rules = HtmlFormatter(style=name).get_token_style_defs("pre")  # type: ignore[no-untyped-call]
        parts += [f"@media (prefers-color-scheme: {scheme}) {{", *rules, "}"]
    return "\n".join(parts)
