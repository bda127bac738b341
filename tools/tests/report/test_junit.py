"""The JUnit file that CI servers are given."""

from xml.etree import ElementTree as ET

from benchwhy.report import publish
from tests.support import synthetic


def test_junit(tmp_path):
    run = synthetic.run(
        synthetic.case("Same.run", synthetic.around(0), params={"text": "<&\x1b>"}),
        synthetic.case("Slow.run", synthetic.around(0.06)),
        synthetic.case("Noisy.run", synthetic.around(0.01, 0.05)),
        synthetic.case("Broken.run", [], failure="It threw.\n\x00"),
    )
    publish.publish(run, tmp_path)
    [suite] = ET.parse(tmp_path / "junit.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert [(case.get("name"), case[0].tag) for case in suite] == [
        ("Same.run (text=<& >)", "system-out"),
        ("Slow.run", "failure"),
        ("Noisy.run", "skipped"),
        ("Broken.run", "error"),
    ]
    assert suite[1][0].get("message").startswith("slower +6.0% (")
