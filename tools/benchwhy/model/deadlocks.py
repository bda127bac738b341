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
    """A thread in a hang or in a lock finding."""

    thread: str
    stack: list[StackFrame]
    at: StackFrame | None = None  # The line of the user's code that the thread is at.
    waits_in: str | None = None  # The library method in which it waits.
    state: str | None = None
    cpu: float | None = None  # The part of one CPU that it used between two dumps.
    wants: str | None = None
    holds: str | None = None
    held_at: StackFrame | None = None


class Hang(Struct, frozen=True, omit_defaults=True):
    """Why a process was ended."""

    kind: Literal["deadlock", "stall"]
    threads: list[str]
    seconds: float = 0
    cycles: list[list[Waiter]] = []  # In a cycle, each thread wants what the next one holds.
    stuck: list[Waiter] = []  # The threads of a stall.
    cpu: float | None = None
    at_limit: bool = False  # Whether the process was still active when its time was up.
    dumps: list[str] = []


class LockFinding(Struct, frozen=True, omit_defaults=True):
    """A deadlock that could happen. The agent gives its `cycle`, and go-deadlock its own `text`."""

    kind: Literal["order", "upgrade", "recursive", "timeout"]
    places: list[str]
    cycle: list[Waiter] = []
    text: str | None = None


def add_new_findings(known: list[LockFinding], findings: list[LockFinding]) -> None:
    """Add the findings whose kind and places are not known yet. Every fork repeats those of the first."""
    for finding in findings:
        if all((finding.kind, finding.places) != (other.kind, other.places) for other in known):
            known.append(finding)
