"""The parts of a document that explain an unstable score."""

from collections.abc import Iterator
from functools import partial

from benchwhy.model.findings import Contrast, Instability
from benchwhy.model.names import without_package
from benchwhy.model.run import Side
from benchwhy.report import charts, suspects
from benchwhy.report.suspects import Terms
from benchwhy.text.document import Block, Chart, Heading, Line, Paragraph
from benchwhy.text.messages import Messages

_TERMS = Terms(sides=("fast", "slow"))
# The part of a difference from which pauses are worth a sentence.
_LEAST_PART = 0.2
# With fewer forks of either speed, no decision of the JIT could have been told from chance.
_FEWEST_FOR_JIT = 4


def sentence(label: str, found: Instability, messages: Messages) -> Line:
    """Return the sentences that say how a score varies, and why."""
    lines = []
    for key, contrast in ((found.speeds, found.forks), ("scatter", found.moments)):
        if contrast:
            facts = {"slow": contrast.slow, "count": len(found.nanos), "change": f"{contrast.change:.1%}"}
            lines += [messages.line(f"unstable.{key}", case=label, **facts), *_causes(contrast, messages)[:1]]
    return messages.join(lines) or messages.line("unstable.steady", case=label)


def blocks(label: str, found: Instability, messages: Messages) -> Iterator[Block]:
    """Yield the forks' speeds, and what sets the slow forks and the slow moments apart."""
    yield Heading(messages.line("unstable.title", case=label))
    sizes = messages.line(
        "unstable.measured", count=len(found.nanos), between=found.between_forks, within=found.within_fork
    )
    yield Paragraph(messages.join([sizes, messages.line("unstable.in-turns" if found.lockstep else "unstable.apart")]))
    yield Chart(messages.text("chart.speeds"), partial(charts.speeds, found))
    for key, contrast in (("forks", found.forks), ("moments", found.moments)):
        if contrast:
            yield Heading(messages.line(f"unstable.{key}"))
            causes = _causes(contrast, messages)
            if (
                key == "forks"
                and min(contrast.fast, contrast.slow) >= _FEWEST_FOR_JIT
                and contrast.suspects
                and all(each.cause == "cpu" and not each.jit for each in contrast.suspects)
            ):
                causes.append(messages.line("unstable.same-jit"))
            yield Paragraph(messages.join(causes))
            yield from suspects.blocks(contrast.suspects, _TERMS, messages)


def advice(head: Side, benchmark: str, messages: Messages) -> Line:
    """Return the sentence that points from a noisy comparison to the command that explains the noise."""
    return messages.line("unstable.advice", ref=(head.commit or "REF")[:12], benchmark=without_package(benchmark))


def _causes(contrast: Contrast, messages: Messages) -> list[Line]:
    """Return a sentence for each cause, the largest first."""
    parts = [
        (share, messages.line(f"unstable.{key}", share=share))
        for key, share in (("gc", contrast.gc), ("preempted", contrast.preempted))
    ]
    parts = [(share, line) for share, line in parts if share >= _LEAST_PART]
    for first in contrast.suspects[:1]:
        facts = {"share": suspects.share_of(first, messages), "cause": messages.text(f"cause.{first.cause}")}
        line = messages.line("unstable.method", method=without_package(first.method), **facts)
        parts.append((first.share, messages.join([line, messages.line("why.doubtful") if first.doubtful else []])))
    return [line for _, line in sorted(parts, key=lambda part: -part[0])] or [messages.line("unstable.even")]
