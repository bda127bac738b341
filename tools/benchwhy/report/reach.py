"""The parts of a document that tell what a change reaches, and which of its methods the benchmarks cover."""

from collections.abc import Iterator, Sequence

from benchwhy.model.change_coverage import ChangeCoverage, ChangedMethod
from benchwhy.model.names import without_package
from benchwhy.model.reach import Reach
from benchwhy.model.report import Report
from benchwhy.report.tables import Labelled
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, code, joined, plain
from benchwhy.text.messages import Messages

_MOST_CAUSES = 3
_MOST_CASES_NAMED = 3
_MOST_LINES = 20
_MOST_CALLS = 5


def sentence(reach: Reach | None, messages: Messages) -> Line:
    """Return why a case is measured."""
    if reach is None:
        return messages.line("reach.all")
    if reach.failure:
        return [*messages.line("reach.failed"), *code(reach.failure)]
    if reach.kind not in {"runs", "may-run"}:
        return messages.line("reach.method-runs" if reach.method == "runs" else f"reach.{reach.kind}")
    if reach.path:
        return [*messages.line("reach.through"), *_calls(reach.path)]
    causes = [code(cause if "/" in cause else without_package(cause)) for cause in reach.by[:_MOST_CAUSES]]
    start = messages.line(f"reach.{reach.where or reach.kind}")
    return [*start, *abridged(causes, reach.count, messages)]


def blocks(report: Report, cases: Sequence[Labelled], messages: Messages) -> Iterator[Block]:
    """Yield what reached the cases, with those that it reached in the same way together."""
    by_sentence: dict[tuple[object, ...], tuple[Line, list[Line]]] = {}
    for label, case in cases:
        if case.reach and case.reach.kind != "none":
            why = sentence(case.reach, messages)
            by_sentence.setdefault(tuple(why), (why, []))[1].append(code(label))
    lines = [
        [*abridged(labels[:_MOST_CASES_NAMED], len(labels), messages), *messages.line("join.colon"), *why]
        for why, labels in by_sentence.values()
    ]
    if lines:
        yield Heading(messages.line("reach.title"))
        yield from _first_lines(lines, messages)
    if report.unreached_changes and not report.change_coverage:  # A run of 0.2.0 has only the names.
        yield Heading(messages.line("reach.unreached"))
        yield from _first_lines(list(map(code, report.unreached_changes)), messages)


def coverage(covered: ChangeCoverage | None, messages: Messages) -> Iterator[Block]:
    """Yield how many changed methods a benchmark was seen to run, and the others with their lines, if there are any."""
    if covered is None:
        return
    if others := [method for reach in ("none", "may-run") for method in covered.methods if method.reach == reach]:
        total = len(covered.methods)
        yield Paragraph(messages.line("coverage.lead", count=total - len(others), total=total))
        yield from _first_lines([_method(method, messages) for method in others], messages)
    if covered.unbuilt_files:
        yield Paragraph(messages.line("coverage.unbuilt"))
        yield from _first_lines(list(map(code, covered.unbuilt_files)), messages)


def spot_checks(report: Report, messages: Messages) -> Iterator[Block]:
    """Yield how many of the skipped cases had a brief pair."""
    if report.spot_checks:
        kinds = [case.reach.kind for case in report.cases if case.reach]
        different = kinds.count("looks-different")
        counts = {"count": report.spot_checks, "total": kinds.count("none") + different, "different": different}
        yield Paragraph(messages.line("reach.spot-found" if different else "reach.spot-checked", **counts), "aside")


def abridged(shown: Sequence[Line], count: int, messages: Messages) -> Line:
    """Return a list of some things, and how many more there are."""
    more = messages.line("join.more", count=count - len(shown)) if count > len(shown) else []
    return messages.join([*shown, more], "list")


def _calls(path: Sequence[str]) -> Line:
    """Return a path of calls. A long one keeps its first method and its last few."""
    names = [code(without_package(method)) for method in path]
    if len(names) > _MOST_CALLS:
        names[1 : 2 - _MOST_CALLS] = [plain("…")]
    return joined(names, " → ")


def _method(method: ChangedMethod, messages: Messages) -> Line:
    lines = "-".join(map(str, dict.fromkeys(filter(None, (method.first_line, method.last_line)))))
    place = f"{method.file}:{lines}" if lines else method.file
    return messages.line(f"coverage.{method.reach}", method=without_package(method.name), place=place)


def _first_lines(lines: Sequence[Line], messages: Messages) -> Iterator[Block]:
    yield Bullets(lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield Paragraph(messages.line("reach.more", count=len(lines) - _MOST_LINES), "aside")
