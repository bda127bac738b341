"""Comments and annotations."""

import shlex

import pytest
from markdown_it import MarkdownIt

from benchwhy.ci import annotations, announcement, workflows
from benchwhy.model.findings import Explanation, Interval, Suspect
from benchwhy.model.notices import notice
from benchwhy.store import run_store
from benchwhy.text.messages import Messages
from tests.support import api_server, synthetic
from tests.support.toolchains import need_programs

_HOSTILE = "1,2\n::stop-commands::x '; rm -rf ~ ```"


@pytest.fixture
def announce(tmp_path, monkeypatch):
    """Returns the summary of a run, and its annotations."""
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.example")
    monkeypatch.setenv("GITHUB_REPOSITORY", "team/project")
    monkeypatch.setenv("GITHUB_RUN_ID", "5")

    def run(stored):
        run_store.save(tmp_path / "run", stored)
        text, *marks = announcement.announce([tmp_path / "run"], Messages())
        assert all(isinstance(mark, annotations.Annotation) for mark in marks)
        return text, marks

    return run


def explained(name="Slow.run", change=0.06, file="src/B.java", **fields):
    case = synthetic.case(name, synthetic.around(change), **fields)
    suspect = Suspect("a.B.c", "cpu", Interval(60, 50, 70), 1, file, 12)
    case.diagnosis.explanation = Explanation(
        6, Interval(0.06, 0.05, 0.07), 60, [suspect], files={"gained": "explain/a.html"}
    )
    return case


def links_in(text):
    tokens = (token for block in MarkdownIt("commonmark").enable("table").parse(text) for token in block.children or [])
    return [token.attrs["href"] for token in tokens if token.type == "link_open"]


def test_the_contributor_gets_what_is_worse_and_the_advice_is_folded(announce):
    text, _ = announce(synthetic.run(explained(), synthetic.case("Noisy.run", synthetic.around(0.01, 0.05))))
    shown, folded = text.split("<details>")
    assert shown.startswith("### `Slow.run` is 6.0% slower.")
    assert f"benchwhy compare --base {'a' * 12} --head {'b' * 12} --benchmark=a.b.Slow.run --explain\n" in shown
    assert "Noisy.run" not in shown
    assert "`--budget`" in folded
    home = "https://github.example/team/project"
    assert links_in(text) == [f"{home}/blob/{'b' * 40}/src/B.java#L12", f"{home}/actions/runs/5"]


@pytest.mark.parametrize(("is_advisory", "said"), [(False, "blocks the merge"), (True, "does not block")])
def test_the_comment_says_what_follows_and_how_to_repeat_the_run(announce, monkeypatch, is_advisory, said):
    monkeypatch.setattr(workflows, "own_source", lambda: "git+https://example.org/benchwhy@1")
    stored = synthetic.run(explained())
    stored.is_advisory = is_advisory
    stored.command = "benchwhy compare --project=. --threshold 5 --shard 1/2 --head-env=A=b --overlay -- -t 2"
    text, [mark] = announce(stored)
    assert (said in text, "benchwhy-accept" in text, "counts from 3%" in text) == (True, not is_advisory, True)
    assert mark.startswith("::warning" if is_advisory else "::error")
    assert "pip install git+https://example.org/benchwhy@1\nbenchwhy compare" in text
    assert " --overlay --threshold=5 --head-env=A=b --benchmark=a.b.Slow.run --explain -- -t 2\n" in text


def test_a_pull_requests_report_stays_data(announce):
    stored = synthetic.run(explained(params={"a": _HOSTILE}, file="../../other/B.java"))
    stored.version, stored.notices = "@team https://evil.example www.evil.example </details>", [notice("identical")]
    text, [mark] = announce(stored)
    assert not [part for part in ("@team", "https://evil", "www.evil") if part in text]
    assert (text.count("\n</details>"), len(links_in(text))) == (1, 1)
    [command] = [token.content for token in MarkdownIt().parse(text) if token.type == "fence"]
    assert shlex.split(command)[-2] == "--param=a=" + _HOSTILE.replace(",", "\\,")
    assert mark.startswith("::error title=benchwhy%3A Slow.run (a=1%2C2%0A%3A%3Astop-commands%3A%3Ax")
    assert "\n" not in mark


def test_the_worst_cases_get_the_ten_annotations_and_the_comment_fits(announce):
    text, marks = announce(synthetic.run(*(explained(f"{'Long' * 40}.m{at}", 0.1 + at / 100) for at in range(300))))
    assert len(marks) == 10
    assert ".m299," in marks[0]
    assert "(291)" in marks[-1]
    assert len(text.encode()) < 65_000
    assert text.endswith("</details>\n")


def test_an_accepted_regression_is_a_warning(announce):
    _, marks = announce(synthetic.run(explained(), synthetic.case("Dead.run", [], failure="It died"), accepted=True))
    assert [mark.split()[0] for mark in marks] == ["::error", "::warning"]


@pytest.mark.parametrize("token", ["workflow", "person"])
def test_one_comment_is_kept_up_to_date_under_any_token(benchwhy, api, installed, tmp_path, token):
    need_programs("gh")
    stranger = {"id": 9, "user": api_server.PERSON | {"id": 3}, "body": "<!-- benchwhy --> mine"}
    api.comments[7] = [dict(stranger)]
    for change in (0.06, 0.5):
        run_store.save(tmp_path / "run", synthetic.run(explained(change=change)))
        done = benchwhy(tmp_path, "announce", "--input", "run", "--comment", "7", env=installed | {"GH_TOKEN": token})
        assert done.status == 0, done.err
    first, own = api.comments[7]
    assert first == stranger
    assert own["body"].startswith("<!-- benchwhy -->\n### `Slow.run` is 50.0% slower.")
