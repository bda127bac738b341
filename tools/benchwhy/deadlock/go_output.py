"""What a Go program prints when it hangs: the runtime's dump of goroutines, and go-deadlock's reports."""

import re
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from benchwhy.deadlock import places
from benchwhy.model.deadlocks import LockFinding, StackFrame, Waiter, add_new_findings

ALL_ASLEEP = "fatal error: all goroutines are asleep - deadlock!"
_GOROUTINE = re.compile(r"^(goroutine \d+) [^\[\n]*\[([^\],\n]*).*\]:\n((?:.+\n?)*)", re.MULTILINE)
_FRAME = re.compile(r"^(?!created by )(\S.*)\(.*\)\n\t(.+?):(\d+)", re.MULTILINE)
_HEADER = "POTENTIAL DEADLOCK:"
_LOCKING_LINE = re.compile(r"^(.+?:\d+) .*<<<<<\n(.+?:\d+ )?", re.MULTILINE)
_KINDS: dict[str, Literal["order", "recursive", "timeout"]] = {
    "Inconsistent locking": "order",
    "Recursive locking": "recursive",
    "": "timeout",
}
_LONGEST_REPORT = 20_000
_MOST_REPORTS = 1000


def goroutines(text: str, tree: Path | None) -> list[Waiter]:
    """Return the goroutines that run the user's code."""
    waiters = []
    for name, state, body in _GOROUTINE.findall(text):
        stack = [StackFrame(method, file, int(line)) for method, file, line in _FRAME.findall(body)]
        if any(map(places.is_users, stack)):
            waiters.append(replace(places.waiter(name, stack, tree), state=state))
    return waiters


def findings(text: str) -> list[LockFinding]:
    """Return each of go-deadlock's reports once. It repeats them for as long as the program goes on."""
    reports: list[LockFinding] = []
    for part in text.split(_HEADER, _MOST_REPORTS)[1:]:
        report = re.split(r"Other goroutines holding locks:|Here is what goroutine", part[:_LONGEST_REPORT])[0]
        kind = _KINDS[next(words for words in _KINDS if words in report[:100])]
        # The marked frame can be go-deadlock's own, and then its caller tells the place.
        lines = {
            (caller if "deadlock.go:" in marked else marked).strip() for marked, caller in _LOCKING_LINE.findall(report)
        }
        add_new_findings(reports, [LockFinding(kind, sorted(lines), text=f"{_HEADER}{report}".strip())])
    return reports
