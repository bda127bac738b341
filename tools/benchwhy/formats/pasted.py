"""The one step that turns a log or a pasted text back into what the harness printed.

Every line keeps its number. Carriage returns separate the printed lines that share one line of the file.
"""

import html
import re
from collections import defaultdict

import msgspec

from benchwhy.formats.result import UnreadableError

_JSON_START = re.compile(r'\s*(?:\[\s*\{\s*"|\{\r?\n\s*")', re.ASCII)
_CURSOR_MOVE = re.compile(r"\x1b\[\d*[ABDEFG]")
# Jenkins's hidden notes, then colours and erasures, then links and titles.
_ESCAPE = re.compile(r"\x1b(?:\[8mha:[^\x1b\n]*|\[[0-?]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")
_GRADLE_BAR = re.compile(r"<[<=-]{3,30}> \d+% [A-Z]+(?: \[[\dhms ]+\])?(?:\r*> (?:IDLE|:[\w:-]+))*")
_FENCE = re.compile(r"```(?:[a-z]*$)?", re.MULTILINE)
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_TIME = rf"(?:\d{{4}}-\d\d-\d\d[T ])?{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
_PREFIXES = (
    rf"{_CLOCK} ",  # Jenkins's console, with two spaces
    rf"\ufeff?{_TIME}(?: \d\d[OE])?",  # GitHub Actions, and GitLab with its stream
    rf"\[{_TIME}\]",
    r"\[[A-Za-z][\w .:/-]{0,60}\]",  # Maven, sbt, Ant, and Gradle's --debug
    r"#\d+ \d+\.\d+",  # BuildKit
    r"\w[\w.-]{0,80} +\|(?![ \t]*[^|\s][^|\n]*\|[^|\n]*\|)",  # docker compose, and no first cell of a table
)
_SERVER_TIME = re.compile(rf"^\ufeff?\[?\d{{4}}-\d\d-\d\dT{_CLOCK}Z\]? ", re.MULTILINE)
_JOB_AND_STEP = rf"[^\t\n]{{1,200}}\t[^\t\n]{{1,200}}\t(?=\ufeff?{_TIME} )"  # gh run view --log
_PREFIX = re.compile(rf"\n(?:{_JOB_AND_STEP})?(?: {{0,8}}(?:(?:{'|'.join(_PREFIXES)})(?: |(?=[\r\n])|\Z)|> ?))+")
# Text that a harness prints at the start of a line. Anything before it is a prefix too.
_LINE_START = re.compile(
    r'Benchmark +(?:\(\S+\) +)*Mode +[A-Z]|"Benchmark"[,;]"Mode"|# JMH version: |goos: \w+$', re.MULTILINE
)
_LONGEST_PREFIX = 200
_GO_EVENT = re.compile(r' *\{ *(?:"Time"|.*"Action"): *"')
_GO_ACTION = re.compile(r'"Action": *"(?:build-)?output"')
_TABLE_RULE = re.compile(r"\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*|__|`)(.{1,200}?)\1(?!\S)")


class _GoEvent(msgspec.Struct, rename="pascal"):
    package: str = ""
    output: str = ""


def plain(text: str) -> str:
    """Return a text without terminal codes, progress bars, line prefixes, Markdown and the events of `go test -json`.

    A Markdown table becomes cells between tabs.
    """
    if _JSON_START.match(text) and text[-100:].rstrip().endswith(("]", "}")):
        return text
    text = _without_prefixes(_without_terminal_codes(text))
    if "```" in text:
        text = _FENCE.sub("", text)
    if _GO_ACTION.search(text):
        text = _without_terminal_codes(_go_output(text))
    return _without_table_borders(text) if "|" in text else text


def with_prefixes(text: str) -> str:
    """Return a text without terminal codes, Go's events and a CI server's timestamps, but with its other prefixes."""
    text = _SERVER_TIME.sub("", _without_terminal_codes(text))
    return _go_output(text) if _GO_ACTION.search(text) else text


def _without_terminal_codes(text: str) -> str:
    """Return a text with plain spaces and line ends, and without colours and Gradle's progress bar."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if "\x1b" in text:
        text = _ESCAPE.sub("", _CURSOR_MOVE.sub("\r", text))
    text = _GRADLE_BAR.sub("\r", text.replace("\N{NO-BREAK SPACE}", " "))
    return re.sub(r"\r\r*\n", "\n", text) if "\r" in text else text


def _without_prefixes(text: str) -> str:
    text = _PREFIX.sub("\n", f"\n{text}")
    if "\r" in text:
        text = re.sub(_PREFIX.pattern.replace(r"\n", r"\r", 1), "\r", text)
    if start := _LINE_START.search(text):
        prefix = text[text.rfind("\n", 0, start.start()) + 1 : start.start()].rpartition("\r")[2].strip()
        if len(prefix) <= _LONGEST_PREFIX and prefix.strip('`|"') and '"Output"' not in prefix:
            # Its numbers, such as a time, differ from line to line.
            pattern = " +".join(re.sub(r"\d+", r"\\d+", re.escape(word)) for word in prefix.split())
            text = re.sub(rf"\n[ \t]*{pattern} ?", "\n", text)
    return text[1:]


def _go_output(text: str) -> str:
    """Return what the events printed. Go sends a benchmark's name and its figures as two events."""
    lines = text.split("\n")
    unended: dict[str, str] = defaultdict(str)
    for index, line in enumerate(map(_last_part, lines)):
        if _GO_EVENT.match(line):
            try:
                event = msgspec.json.decode(line, type=_GoEvent)
            except msgspec.DecodeError as error:
                raise UnreadableError(index + 1, "this event of `go test -json` is cut off or damaged.") from error
            ended, _, unended[event.package] = (unended[event.package] + event.output).rpartition("\n")
            lines[index] = ended.replace("\n", "\r")
    return "\n".join(lines) + "\r".join(filter(None, unended.values()))


def _without_table_borders(text: str) -> str:
    lines = text.split("\n")
    columns = 0
    for index, line in enumerate(map(_last_part, lines)):
        if "|" not in line:
            columns = 0
        elif _is_rule(line):
            lines[index] = ""
        else:
            if index + 1 < len(lines) and _is_rule(_last_part(lines[index + 1])):
                columns = len(_cells(line))
            if columns or line.lstrip().startswith("|"):
                cells = _cells(line)
                lines[index] = "\t".join(cells + [""] * (columns - len(cells)))
    return "\n".join(lines)


def _last_part(line: str) -> str:
    """Return what a terminal shows of a line, after the text of a progress bar."""
    return line.rpartition("\r")[2]


def _is_rule(line: str) -> bool:
    return _TABLE_RULE.fullmatch(line.strip()) is not None


def _cells(row: str) -> list[str]:
    """Return a Markdown row's cells as text. One with a quote is quoted, as in CSV."""
    cells = _CELL_BORDER.split(re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
    texts = (_EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", cell)) for cell in cells)
    texts = (re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text) for text in texts)
    texts = (re.sub(r"\\([|_*<>\[\]])", r"\1", text).replace("\t", " ").strip() for text in texts)
    return ['"{}"'.format(text.replace('"', '""')) if '"' in text else text for text in texts]
