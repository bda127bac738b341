"""A document as GitHub's Markdown, short enough for a pull-request comment."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from benchwhy.text.document import Block, Bullets, Diff, Heading, Line, Paragraph, Span, Table, Verbatim
from benchwhy.text.messages import Messages

# GitHub refuses a comment of more than 65,536 characters.
LONGEST = 60_000
_LEAST_FOLDED = 10_000
_MOST_ROWS = 50
_LONGEST_NAME = 200
_LONGEST_VERBATIM = 3000
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#!]")
# GitHub makes a mention or a link of these, whatever is escaped in them.
_AUTOMATIC = re.compile(r"@(?=\w)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_MARKS = {"slower": "🔴", "failed": "❌", "faster": "🟢", "inconclusive": "🟡"}


def render(blocks: Sequence[Block], messages: Messages, *, links: bool = True) -> str:
    """Return the Markdown. What does not fit is the least important, and is left to the page.

    Away from the run's folder, the lists of `links` to its files would lead nowhere.
    """
    *parts, last = _parts(blocks, messages, links=links)
    return _fitted(parts, last, LONGEST, messages)


def render_comment(shown: Sequence[Block], folded: Sequence[Block], messages: Messages) -> str:
    """Return the Markdown of a comment, with some blocks folded away. They get the room that the others leave."""
    *parts, last = _parts(folded, messages, links=False)
    first = _fitted(_parts(shown, messages, links=False), "", LONGEST - _LEAST_FOLDED, messages)
    opening = f"<details><summary>{messages.text('comment.details')}</summary>\n\n"
    return f"{first}{opening}{_fitted(parts, last, LONGEST - len(first.encode()), messages)}\n</details>\n"


def _parts(blocks: Sequence[Block], messages: Messages, *, links: bool) -> list[str]:
    kept = (block for block in blocks if links or not (isinstance(block, Bullets) and block.lines[0][0].link))
    return [text for block in kept if (text := _block(block, messages))]


def _fitted(parts: Sequence[str], last: str, longest: int, messages: Messages) -> str:
    ending = _line(messages.line("lead.cut"))
    room = longest - len((last + ending).encode()) - 8
    kept = []
    for part in parts:
        room -= len(part.encode()) + 2
        if room < 0:
            kept.append(ending)
            break
        kept.append(part)
    return "\n\n".join([*kept, last]) + "\n"


def _block(block: Block, messages: Messages) -> str:
    match block:
        case Heading(line):
            return f"#### {_line(line)}"
        case Paragraph(line, role):
            return {"lead": "### {}", "aside": "<sub>{}</sub>"}.get(role, "{}").format(_line(line))
        case Verbatim(text):
            fence = _fence(text, 3)
            return f"{fence}text\n{text[:_LONGEST_VERBATIM]}\n{fence}"
        case Diff():
            text = "\n".join(_CONTROL.sub(" ", line) for line in block.lines())
            return f"{_fence(text, 3)}diff\n{text}\n{_fence(text, 3)}"
        case Bullets(lines):
            return "\n".join(f"- {_line(line)}" for line in lines[:_MOST_ROWS]) + _omitted_count(lines, messages)
        case Table(columns, rows):
            titles = [_span(Span(column.title)) for column in columns]
            alignments = ["--:" if column.numeric else ":--" for column in columns]
            body = [[_line(cell, in_table=True) for cell in row] for row in rows[:_MOST_ROWS]]
            return "\n".join(f"| {' | '.join(row)} |" for row in [titles, alignments, *body]) + _omitted_count(
                rows, messages
            )
    return ""


def _omitted_count(items: Sequence[object], messages: Messages) -> str:
    return f"\n\n{_line(messages.line('lead.rest', count=len(items) - _MOST_ROWS))}" if len(items) > _MOST_ROWS else ""


def _line(line: Line, *, in_table: bool = False) -> str:
    return "".join(_span(span, in_table=in_table) for span in line)


def _span(span: Span, *, in_table: bool = False) -> str:
    text = _CONTROL.sub(" ", span.text)
    if span.style == "code" and text.strip():
        text = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"
        fence, pad = _fence(text, 1), " " if "`" in text else ""
        return fence + pad + (text.replace("|", "\\|") if in_table else text) + pad + fence
    text = _AUTOMATIC.sub("\\g<0>\N{ZERO WIDTH SPACE}", _MARKUP.sub(r"\\\g<0>", text))
    if span.link:
        is_url = span.link.startswith(("https://", "http://"))
        return f"[{text}]({quote(span.link, safe=':/?=&%#' if is_url else '/')})"
    return f"{_MARKS[span.style]} {text}" if span.style in _MARKS else text


def _fence(text: str, least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
