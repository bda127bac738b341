"""Hangs and lock findings, as they are stored and as report.json gives them."""

from typing import Literal

from msgspec import Struct


class StackFrame(Struct, frozen=True, omit_defaults=True):
    """A frame of a stack. `code` is the text of that line, where the source is at hand."""

    method: str
    file: str | None = None
    line: int | None = None
    code: str | None = None


class Waiter(Struct, frozen=True, omit_defaults=True):
    """A thread that sits `at` a line of the user's code, inside the library's method `waits_in`.

    `cpu` is the part of one CPU that it used between two dumps.
    """

    thread: str
    stack: list[StackFrame]
    at: StackFrame | None = None
    waits_in: str | None = None
    state: str | None = None
    cpu: float | None = None
    wants: str | None = None
    holds: str | None = None
    held_at: StackFrame | None = None


class Hang(Struct, frozen=True, omit_defaults=True):
    """Why a process was ended. In each of `cycles`, a thread wants what the next one holds.

    `stuck` are the threads of a stall. With `at_limit`, the process was still doing something when its time was up.
    """

    kind: Literal["deadlock", "stall"]
    threads: list[str]
    seconds: float = 0
    cycles: list[list[Waiter]] = []
    stuck: list[Waiter] = []
    cpu: float | None = None
    at_limit: bool = False
    dumps: list[str] = []


class LockFinding(Struct, frozen=True, omit_defaults=True):
    """A deadlock that could happen. The agent gives its `cycle`, and go-deadlock its own `text`."""

    kind: Literal["order", "upgrade", "recursive", "timeout"]
    places: list[str]
    cycle: list[Waiter] = []
    text: str | None = None


def add_new(known: list[LockFinding], found: list[LockFinding]) -> None:
    """Add the findings whose kind and places are not known yet. Every fork repeats those of the first."""
    for finding in found:
        if all((finding.kind, finding.places) != (each.kind, each.places) for each in known):
            known.append(finding)
