"""Keeping tokens and passwords out of what benchwhy stores, reports and prints."""

import os
import re
import sys
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from msgspec import Struct, structs

HIDDEN = "***"
# A parameter such as sort_key is no secret, and a variable such as DEPLOY_KEY is.
_KEY = r"(?:api|access|private|signing)[_.-]?key|(?-i:_KEY)"
_NAME = rf"[\w.-]*?(?:token|secret|passw(?:or)?d|passphrase|credentials?|{_KEY}|[_.-]pat|auth|authorization)"
_IS_SECRET = re.compile(rf"{_NAME}(?:[_.-]\w+)?", re.IGNORECASE)
# The value is only looked at, so that an assignment inside it is found too, as in OPTIONS=-Dapi.token=x.
_ASSIGNMENT = re.compile(r"(?<![\w.-])([\w.-]{1,100})=(?=([^\s'\"&]{1,4096}))")
_IN_A_URL = re.compile(r"(?<=://)[^\s/@'\"]+(?=@)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A shorter value, such as "true" or "8080", is a setting, and would be found in many other words.
_SHORTEST = 8
_Value = TypeVar("_Value")


def hide(text: str) -> str:
    """Return text without the environment's secrets, the user in a URL, or a value whose name says it is secret."""
    for secret in _secrets():
        text = text.replace(secret, HIDDEN)
    text = _IN_A_URL.sub(HIDDEN, text) if "://" in text else text
    kept, end = [], 0
    for found in _ASSIGNMENT.finditer(text) if "=" in text else ():
        if found.start() >= end and _is_secret(found[1], found[2]):
            kept += [text[end : found.end()], HIDDEN]
            end = found.end(2)
    return "".join([*kept, text[end:]])


def hidden(value: _Value) -> _Value:
    """Return a copy of a run, or of any part of one, with `hide` applied to all its text."""
    made: object = value
    if isinstance(value, str):
        made = hide(value)
    elif isinstance(value, Struct):
        made = type(value)(*map(hidden, structs.astuple(value)))
    elif isinstance(value, dict):
        made = {name: hidden(each) for name, each in value.items()}
    elif isinstance(value, list) and value and not isinstance(value[0], float | int):
        made = list(map(hidden, value))
    return cast("_Value", made)


def printable(text: str) -> str:
    """Return text for the terminal, which a name or a program's output must not steer."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", hide(text))


def hide_in_logs(folder: Path) -> None:
    """Go through what the programs of a run printed. A CI job uploads that with the reports."""
    for file in filter(Path.is_file, (*folder.rglob("*.log"), *folder.rglob("*.txt"))):
        text = os.fsdecode(file.read_bytes())
        if (without := hide(text)) != text:
            file.write_bytes(os.fsencode(without))


def _is_secret(name: str, value: str) -> bool:
    """A variable such as SSH_AUTH_SOCK names a file."""
    is_named_so = len(value) >= _SHORTEST and _IS_SECRET.fullmatch(name)
    return bool(is_named_so) and not (value.startswith("/") and os.access(value.replace("\0", ""), os.F_OK))


@lru_cache(maxsize=1)
def _secrets() -> list[str]:
    """The command line can give a side variables of its own."""
    given = [
        *os.environ.items(),
        *(each for text in (*sys.argv, *os.environ.values()) for each in _ASSIGNMENT.findall(text)),
    ]
    return sorted({value for name, value in given if _is_secret(name, value)}, key=len, reverse=True)
