"""What the report, the comment and a dry run say of the changed methods that benchmarks run."""

from benchwhy.analysis import summary
from benchwhy.model.change_coverage import ChangeCoverage, ChangedMethod
from benchwhy.model.reach import Reach
from benchwhy.report import comment, dry_run, layout, markdown
from benchwhy.report.comment import Links
from benchwhy.text.messages import Messages
from tests.support import synthetic

FILE = "core/src/main/java/shop/Cart.java"


def covering(*reaches, unbuilt=()):
    methods = [ChangedMethod(f"shop.Cart.m{n}", reach, FILE, 10 * n, 10 * n + 4) for n, reach in enumerate(reaches, 1)]
    return ChangeCoverage(methods, list(unbuilt))


def test_the_report_and_the_open_part_of_the_comment_name_what_is_not_covered():
    coverage = covering("runs", "none", "may-run", "runs", "none", unbuilt=["web/src/main/java/Page.java"])
    run = synthetic.run(synthetic.case("A.run", [], reach=Reach("none"), is_spot_checked=True))
    run.set_coverage(coverage)
    report, messages = summary.summarise(run), Messages("en")
    shown, _ = comment.document(report, run, Links("https://ci.example/1", None), messages)
    for blocks in (shown, layout.document(report, run, messages)):
        text = markdown.render(blocks, messages)
        assert "2 of 5 changed methods are covered" in text
        assert f"`Cart.m2` (`{FILE}:20-24`): no selected benchmark runs it." in text
        assert ("`web/src/main/java/Page.java`" in text, "Cart.m1" in text, "flame" in text) == (True, False, False)
        assert "1 of 1 skipped cases had a brief spot check" in text
    assert report.unreached_changes == ["shop.Cart.m2", "shop.Cart.m5"]


def test_a_method_is_covered_if_any_shard_covers_it():
    parts = [covering("none", "runs", "none", unbuilt="ab"), covering("may-run", "may-run", "none", unbuilt="bc")]
    assert ChangeCoverage.merged(parts) == covering("may-run", "runs", "none", unbuilt="b")


def test_a_large_dry_run_has_a_row_for_each_class_with_those_that_run_the_change_first():
    reaches = {
        "Broken": Reach("untraced", failure="java.lang.UnsatisfiedLinkError: no ssl"),
        "Rare": Reach("may-run", ["shop.Cart.total"], 1, path=[f"shop.Step.m{n}" for n in range(7)]),
        "Hot": Reach("runs", ["shop.Cart.total"], 1, where="measured-call"),
        "Far": Reach("none"),
    }
    cases = [
        synthetic.case(f"{name}.run", [], params={"size": str(size)}, reach=reach)
        for name, reach in reaches.items()
        for size in range(50)
    ]
    messages = Messages("en")
    text = markdown.render(list(dry_run.document(synthetic.run(*cases), 900, messages)), messages)
    assert [line.split("`")[1] for line in text.splitlines() if line.startswith("| `")] == ["Hot", "Rare", "Broken"]
    assert "through `Step.m0` → … → `Step.m4` → `Step.m5` → `Step.m6`" in text
    assert "and 49 more: `java.lang.UnsatisfiedLinkError: no ssl`" in text
    assert "report.html" not in text
