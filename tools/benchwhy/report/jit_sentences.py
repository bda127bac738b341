"""The sentences that describe a decision of the JIT."""

from benchwhy.model.findings import JitDecision
from benchwhy.model.names import without_package
from benchwhy.text import number_format
from benchwhy.text.document import Line
from benchwhy.text.messages import Messages


def of_one_fork(decision: JitDecision, messages: Messages) -> Line:
    """Return what was decided, and why."""
    size = messages.line("jit.size", size=decision.head_bytes) if decision.head_bytes else []
    return messages.join([_statement(decision, messages), size, *_grounds(decision, messages)])


def of_two_sides(decision: JitDecision, sides: tuple[str, str], messages: Messages) -> Line:
    """Return what was decided, in how many forks of each side, and why. `sides` are the keys of their names."""
    counts = [
        (decision.base_forks, decision.base_total, sides[0]),
        (decision.head_forks, decision.head_total, sides[1]),
    ]
    (fast, fast_total, fast_side), (slow, slow_total, slow_side) = sorted(
        counts, key=lambda row: row[0] / max(1, row[1])
    )
    names = {"fast_side": messages.text(f"jit.{fast_side}"), "slow_side": messages.text(f"jit.{slow_side}")}
    forks = messages.line("jit.forks", fast=fast, fast_total=fast_total, slow=slow, slow_total=slow_total, **names)
    base, head = decision.base_bytes, decision.head_bytes
    if base and head and base != head:
        size = messages.line("jit.sizes", base=base, head=head)
    else:
        size = messages.line("jit.size", size=base or head) if decision.limit else []
    return messages.join([_statement(decision, messages), forks, size, *_grounds(decision, messages)])


def _statement(decision: JitDecision, messages: Messages) -> Line:
    return messages.line(
        f"jit.{decision.kind}",
        method=without_package(decision.method),
        caller=without_package(decision.caller or ""),
        type=without_package(decision.type or ""),
        allocated=number_format.size(decision.allocated or 0),
    )


def _grounds(decision: JitDecision, messages: Messages) -> list[Line]:
    limit = messages.line("jit.limit", limit=decision.limit) if decision.limit else []
    return [limit, messages.line("jit.reason", reason=decision.reason) if decision.reason else []]
