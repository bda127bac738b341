"""Explanations with the real profiler."""

import pytest

BRIEF = ("--warmup", "1", "--measure", "0.6")


def test_the_edited_line_that_allocates_is_named(benchwhy, own_project, visit):
    edits = {
        "long hash = 0x": "last = new long[4096];\n        long hash = 0x",
        "    private final int partitions;": "    private final int partitions;\n    static long[] last;",
    }
    own_project.branch("buffer", {"Partitioner.java": edits})
    # So brief a control can differ from the pairs, as this much allocation touches the heap's pages for the first time.
    flags = ("--benchmark", "route", "--schedule", "lockstep", *BRIEF)
    done = benchwhy(own_project, "explain", "--base", "main", "--head", "buffer", *flags)
    suspect = done.case["suspects"][0]
    assert done.status == 0, done.out + done.err
    assert done.report["diagnostic"] is True
    assert "verdict" not in done.case
    assert suspect["method"] == "dev.benchwhy.sample.Partitioner.hash"
    assert suspect["touched"] is True
    assert suspect["cause"] in {"alloc", "gc"}
    assert (suspect["file"], suspect["line"]) == ("core/src/main/java/dev/benchwhy/sample/Partitioner.java", 18)
    added = done.case["explanation"]["allocation"][0]
    assert added["method"] == suspect["method"]
    assert 0.9 < added["change"]["estimate"] / (64 * 4096 * 8) < 1.1
    base, head = (
        sum(
            int(line.rpartition(" ")[2])
            for line in (done.folder / done.case["explanation"]["files"][side]).read_text().splitlines()
        )
        for side in ("base", "head")
    )
    assert 0.7 < head / base / (1 + done.case["change"]["estimate"]) < 1.4
    page = visit(done.folder / "report.html")
    assert "Partitioner.java:18" in page.inner_text("table")
    assert "Partitioner.hash" in page.text_content("svg.flame")


def test_one_refs_forks_are_watched_and_its_decisions_listed(benchwhy, project):
    """Whether these forks are steady is the machine's doing. jmh/explain/test_causes.py has forks that are not."""
    done = benchwhy(project, "explain", "--ref", "main", "--benchmark", "route", "--forks", "4", *BRIEF)
    assert (done.status, len(done.case["instability"]["nanos"])) == (0, 4), done.out + done.err
    [profile] = benchwhy(project, "profile", "--mode", "jit", "--benchmark", "route", *BRIEF).case["profiles"]
    assert any("Partitioner." in str(row) for rows in profile["rankings"].values() for row in rows), profile


@pytest.mark.nightly
def test_identical_code_names_nobody(benchwhy, project):
    done = benchwhy(project, "explain", "--base", "main", "--benchmark", "route", "--pairs", "6", *BRIEF)
    assert done.case["suspects"] == []
    assert done.out.startswith("No method is named for PartitionBenchmark.route")


@pytest.mark.nightly
def test_the_only_changed_method_is_named_for_the_work_that_it_causes(benchwhy, project):
    flags = ("--benchmark", "Plain.both", "--all", "--explain-faster", "--pairs", "6", *BRIEF)
    done = benchwhy(project, "compare", "--base", "slower", "--head", "main", *flags)
    [suspect] = done.case["suspects"]
    assert (done.case["verdict"], suspect["method"].rpartition("bench.")[2]) == ("faster", "Work.<clinit>")
    assert (suspect["indirect"], suspect["callees"][0]["method"].rpartition(".")[2]) == (True, "planted")
    assert done.out.index("1 faster") < done.out.index("Work.<clinit> saved")


@pytest.mark.nightly
def test_single_shots_in_whole_forks(benchwhy, project):
    flags = ("--benchmark", "Shapes.shots", "--schedule", "forks", "--pairs", "2")
    done = benchwhy(project, "explain", "--base", "main", "--head", "slower", *flags)
    assert (done.status, done.case["plan"]["turns"]) == (0, 6)
    assert 0.5 < done.case["change"]["estimate"] < 1.5
    assert ("few-pairs-for-jit" in str(done.case.get("warnings"))) == bool(done.case["suspects"])
