"""What must hold within the manual: its links lead somewhere, and its languages say the same."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from markdown_it.token import Token

from dev.manual.pages import CONTENTS, LANGUAGES, Page

# CommonMark does not see emphasis between Chinese punctuation and a letter, nor _ inside a word.
_UNRENDERED = re.compile(r"\*\*|\*\S[^*]*\*|__|_[^\W_][^_]*[^\x00-\x7f]_|`")
_COMMENT = re.compile(r"(^|\s+)# .*", re.MULTILINE)


def faults(pages: Mapping[str, Page], docs: Path) -> Iterator[str]:
    """Yield what is wrong."""
    for name, page in pages.items():
        yield from (f"{name}: {fault}" for fault in (*_against_its_twins(page, pages), *_of_links(page, pages, docs)))
        for text in page.inline("text"):
            if _UNRENDERED.search(text.content):
                yield f"{name}: markup did not render in {text.content}"


def _against_its_twins(page: Page, pages: Mapping[str, Page]) -> Iterator[str]:
    for name in (f"{other}/{Path(page.name).name}" for other in LANGUAGES if other != page.language):
        if name not in pages:
            yield f"there is no {name}"
            continue
        ours, theirs = _outline(page), _outline(pages[name])
        yield from (f"its {part} differ from those of {name}" for part in ours if ours[part] != theirs[part])


def _outline(page: Page) -> dict[str, object]:
    return {
        "headings": [tag for tag, _, _ in page.headings],
        "commands": [_in_any_language(token) for token in page.tokens if token.type == "fence"],
        "tables": [token.type for token in page.tokens if token.type in {"table_open", "tr_open"}],
        "images": len(page.inline("image")),
    }


def _in_any_language(fence: Token) -> str:
    """Return a block of code without its comments, or only the name of a block that dev.pictures fills in."""
    return fence.info if "generated=" in fence.info else _COMMENT.sub("", fence.content)


def _of_links(page: Page, pages: Mapping[str, Page], docs: Path) -> Iterator[str]:
    if page.stem not in CONTENTS:
        yield "it is not in the navigation, which is CONTENTS in pages.py"
    for _, target, anchor in page.links():
        if target not in pages or anchor not in {"", *(known for _, known, _ in pages[target].headings)}:
            yield f"broken link {target}{'#' * bool(anchor)}{anchor}"
    yield from (f"missing image {target}" for _, target, _ in page.links("image") if not (docs / target).is_file())
