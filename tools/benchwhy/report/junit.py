"""A report as JUnit's XML, which Jenkins and GitLab show as tests."""

from xml.etree import ElementTree as ET

from benchwhy.model.errors import Status
from benchwhy.model.metrics import Comparison
from benchwhy.model.report import CaseReport, Report
from benchwhy.report import case_labels, explanations, growth, headline, metrics, tables
from benchwhy.text import number_format
from benchwhy.text.document import text_of
from benchwhy.text.messages import Messages

_OUTCOMES = {
    "slower": "failure",
    "failed": "error",
    "inconclusive": "skipped",
    "not-measured": "skipped",
    "not-reached": "skipped",
    "added": "skipped",
    "removed": "skipped",
}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report, messages: Messages) -> bytes:
    """Return a test for each case and each judged shape, and one that fails if the run did."""
    root = ET.Element("testsuites")
    suite = ET.SubElement(root, "testsuite", name="benchwhy", timestamp=report.created[:-1])
    suite.set("time", f"{report.seconds:.3f}")
    for label, case in zip(case_labels.labels(report.cases, messages), report.cases, strict=True):
        verdict = _as_tested(case)
        _add_test(
            suite, case.benchmark.rpartition(".")[0], label, verdict, _message(label, case, messages), case.seconds
        )
    for label, sweep in growth.labelled(report.growth, messages):
        if sweep.verdict:
            text = text_of(growth.sentence(label, sweep, messages))
            _add_test(suite, sweep.benchmark.rpartition(".")[0], f"{label} ~ {sweep.over}", sweep.verdict, text)
    if report.unexamined_changes and report.status == Status.IN_DOUBT and not report.allows_undecided:
        _add_test(suite, "", report.kind, "slower", text_of(headline.unexamined(report, messages)))
    if report.has_nothing_in_common:
        _add_test(suite, "", report.kind, "failed", messages.text("lead.nothing-in-common"))
    if not report.finished:
        _add_test(
            suite, "", report.kind, "failed", messages.failure(report.failure or messages.text("lead.unfinished"))
        )
    suite.set("tests", str(len(suite)))
    suite.attrib |= {key: str(len(suite.findall(f"*/{tag}"))) for key, tag in _COUNTS.items()}
    ET.indent(root)
    return ET.tostring(root, encoding="unicode", xml_declaration=False).encode() + b"\n"


def _as_tested(case: CaseReport) -> str | None:
    """Return the verdict that gives a case the outcome that its status calls for."""
    if case.status == Status.IN_DOUBT:
        return "slower"
    return "inconclusive" if case.verdict == "failed" and case.status == Status.FINE else case.verdict


def _message(label: str, case: CaseReport, messages: Messages) -> str:
    if case.failure:
        return messages.failure(case.failure)
    parts = [text_of(messages.join([tables.verdict(case, messages), tables.ruled_out(case, messages)], "list"))]
    if change := tables.leading_change(case):
        limits = tables.limits(change, messages)
        parts += [number_format.change(change.estimate), *([f"({limits})"] if limits else [])]
    elif case.score is not None:
        parts.append(f"{number_format.number(case.score)} {case.unit}")
    why = f"\n{text_of(explanations.sentence(label, case.explanation, messages))}" if case.explanation else ""
    others = "".join(f"\n{_metric_message(metric, messages)}" for metric in metrics.of_interest(case))
    return " ".join(parts).strip() + others + why


def _metric_message(comparison: Comparison, messages: Messages) -> str:
    amounts = (metrics.amount(value, comparison) for value in (comparison.base, comparison.head) if value is not None)
    verdict = messages.text(f"verdict.{comparison.verdict}") if comparison.verdict else ""
    return f"{comparison.metric}: {' → '.join(amounts)} {verdict}".strip()


def _add_test(
    suite: ET.Element, owner: str, name: str, verdict: str | None, text: str, seconds: float | None = 0
) -> None:
    attributes = {"classname": _xml_text(owner) or "benchwhy", "name": _xml_text(name), "time": f"{seconds or 0:.3f}"}
    tag = _OUTCOMES.get(verdict or "")
    message = {"message": _xml_text(text.partition("\n")[0])} if tag else {}
    ET.SubElement(ET.SubElement(suite, "testcase", attributes), tag or "system-out", message).text = _xml_text(text)


def _xml_text(text: str) -> str:
    """Replace control characters, most of which XML cannot hold."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
