"""The regressions that are planted in java/Orders.java, where the method that gains most is often not to blame."""

from dataclasses import dataclass, field

from dev.scratch import Edits

# A harmless edit of each outer method and of a hot inner one, so that being edited does not give the culprit away.
_DECOYS = {"long sum = 0;": "long sum = closed ? 1 : 0;"}
_LOG = "System.err.println(String.valueOf({0}).concat(Long.toString({0}))); "
_READ = "return new Price(item >>> 4, item & 15);"
_TAX = "return (long) item *"
_REFRESH = "private long refresh() {"
_FLUSH = "private long flush() {"
_SPLIT = "private int split(String line) {"
_RANK = "return smallest(letters);"


@dataclass(frozen=True)
class Plant:
    """`method` should be named first, with a decision of the JIT if that has a `kind`."""

    name: str
    method: str
    benchmark: str
    replacements: dict[str, str]
    kind: str | None = None
    flags: tuple[str, ...] = ()
    has_decoys: bool = True
    other_edits: Edits = field(default_factory=dict)

    @property
    def edits(self) -> Edits:
        """The change, as a scratch repository takes it."""
        return {"Orders.java": self.replacements | (_DECOYS if self.has_decoys else {}), **self.other_edits}


def _logging(name: str, lines: int, statement: str) -> dict[str, str]:
    """Return an edit that puts so many lines, which never run, before a statement."""
    return {statement: f"if ({name} == -1) {{ {_LOG.format(name) * lines}}}\n        {statement}"}


def _first(declaration: str, statement: str) -> dict[str, str]:
    return {declaration: f"{declaration}\n        {statement}"}


FROM_THE_JIT = [
    Plant("result-allocated", "Orders.read", "price", _logging("item", 20, _READ), "inlining"),
    Plant("call-not-inlined", "Orders.tax", "price", _logging("item", 20, _TAX), "inlining"),
    Plant(
        "third-target",
        "Orders.discounted",
        "price",
        {"flat, tenth, flat, tenth": "flat, tenth, capped, tenth"},
        "megamorphic",
    ),
    Plant(
        "escape",
        "Orders.cost",
        "price",
        _first("Price price = read(item);", "if ((item & 63) == 0) last = price;"),
        "escape",
    ),
    Plant(
        "huge-method", "Orders.settle", "price", _logging("state", 500, "for (int round = 0; round < 32;"), "too-large"
    ),
    Plant(
        "call-site-reset",
        "Orders.refresh",
        "price",
        _first(_REFRESH, "if (batches % 200_000 == 0) RATE_SITE.setTarget(MethodHandles.constant(int.class, 7));"),
        "deoptimisation",
        flags=("--warmup", "3"),  # The JIT never comes to rest, and each pair would wait half a minute for it.
    ),
]
FROM_THE_CALLER = [
    Plant("twice-the-calls", "Orders.split", "parse", {"at += 2": "at++"}),
    Plant("more-data", "Orders.sign", "parse", {"checksum(buffer, bytes.length)": "checksum(buffer, 512)"}),
    Plant(
        "edited-callee",
        "Orders.sign",
        "parse",
        {"weigh(bytes[0])": "weigh(weigh(weigh(weigh(weigh(weigh(bytes[0]))))))"},
    ),
    Plant(
        "lookups-in-a-loop",
        "Orders.reserve",
        "parse",
        _first(
            "private long reserve(int first) {", "for (int at = 0; at < 96; at++) batches += available(first + at);"
        ),
    ),
]
IN_OTHER_METRICS = [
    Plant(
        "garbage",
        "Orders.record",
        "book",
        {"last = entry;": "last = Arrays.copyOf(entry, 8);"},
        flags=("--metric", "allocation"),
    ),
    Plant(
        "leak",
        "Orders.record",
        "book",
        _first("last = entry;", "if (batches % 8 == 0) history.add(entry);"),
        flags=("--metric", "retained"),
    ),
    Plant(
        "slow-tail",
        "Orders.flush",
        "latency",
        _first(_FLUSH, "if (batches % 50 == 0) for (int at = 0; at < 160; at++) buffer[0] += settle(buffer[0]);"),
        flags=("--metric", "p0.99"),
    ),
    Plant(
        "one-member",
        "Orders.verify",
        "desk",
        {"settle(amount) & 0xffff": "settle(settle(amount)) & 0xffff"},
        flags=("--metric", "member:auditor"),
    ),
]
OTHERS = [
    Plant(
        "library-upgrade",
        "CachedRandomBits.<init>",  # The new version draws its bits from SecureRandom there.
        "label",
        {},
        other_edits={"jmh/pom.xml": {"<version>3.14.0<": "<version>3.17.0<"}},
    ),
    Plant(
        "contended-monitor", "Orders.verify", "contended", {"static long verify(": "static synchronized long verify("}
    ),
    Plant("poor-hash", "Sku.hashCode", "parse", {"return number;": "return number & 1;"}, has_decoys=False),
    Plant("larger-table", "Orders.<clinit>", "parse", {"new int[64]": "new int[512]"}, has_decoys=False),
    Plant(
        "other-algorithm",
        "Orders.rank",
        "parse",
        {_RANK: "return new String(letters).chars().sorted().findFirst().getAsInt();"},
    ),
    Plant(
        "extracted-and-slower",
        "Orders.split",
        "parse",
        _first(_SPLIT, "return (count(line) + count(line)) / 2;\n    }\n\n    private int count(String line) {"),
    ),
]
ALL = [*FROM_THE_JIT, *FROM_THE_CALLER, *IN_OTHER_METRICS, *OTHERS]
