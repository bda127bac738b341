"""The regressions that are planted in java/Ingest.java."""

from dataclasses import dataclass

from dev.scratch import Edits

ALONE, SHARED = "IngestBenchmark.alone", "IngestBenchmark.shared"


@dataclass(frozen=True)
class Plant:
    """`method` is the one that an explanation should name first."""

    name: str
    method: str
    replacements: dict[str, str]
    benchmark: str = ALONE

    @property
    def edits(self) -> Edits:
        """The change, as a scratch repository takes it."""
        return {"Ingest.java": self.replacements}


def _before(statement: str, added: str) -> dict[str, str]:
    return {statement: f"{added}\n        {statement}"}


_LOOKUP = "return ids.get(name);"
_COMMIT = "return ++batches;"
_FIELD = "private long batches;"
# Never run, but it takes the method past the 325 bytes up to which HotSpot inlines a hot one.
_DIAGNOSTICS = (
    "if (value > 1000) { " + "System.err.println(String.valueOf(value).concat(Long.toString(value))); " * 20 + "}"
)

FOR_EXPLANATIONS = [
    Plant("small-cpu", "Ingest.checksum", {"at < 32; at++": "at < 44; at++"}),
    Plant("large-cpu", "Ingest.digest", {"round < 128": "round < 192"}),
    Plant(
        "boxing",
        "Ingest.total",
        {
            "long total = 0;\n        for (long field : fields) {": "long total = 0;\n"
            "        java.util.List<Long> boxed = new java.util.ArrayList<>();\n"
            "        for (long field : fields) boxed.add(field);\n"
            "        for (long field : boxed) {"
        },
    ),
    Plant("bigger-buffer", "Ingest.encode", {"new byte[64]": "new byte[4096]"}),
    Plant("synchronized", "Regions.idOf", {"int idOf(": "synchronized int idOf("}, SHARED),
    Plant(
        "reentrant-lock",
        "Regions.idOf",
        {
            "int idOf(": "private final ReentrantLock lock = new ReentrantLock();\n        int idOf(",
            "import java.util.Map;": "import java.util.Map;\nimport java.util.concurrent.locks.ReentrantLock;",
            _LOOKUP: "lock.lock();\n            try { return ids.get(name); } finally { lock.unlock(); }",
        },
        SHARED,
    ),
    Plant(
        "sleep",
        "Ingest.commit",
        _before(
            _COMMIT, "if (batches % 200 == 0) try { Thread.sleep(1); } catch (InterruptedException e) { return 0; }"
        ),
    ),
    Plant(
        "slower-jdk-call",
        "Ingest.region",
        {'"region-" + fields[0] % 100': 'String.format("region-%d", fields[0] % 100)'},
    ),
    Plant("lost-inlining", "Ingest.weight", _before("return value * 3 + 1;", _DIAGNOSTICS)),
    Plant(
        "exceptions",
        "Ingest.commit",
        _before(_COMMIT, 'try { batches += Long.parseLong("none"); } catch (NumberFormatException e) { batches++; }'),
    ),
    Plant(
        "linear-search",
        "Regions.idOf",
        {
            _LOOKUP: "for (Map.Entry<String, Integer> entry : ids.entrySet())\n"
            "                if (entry.getKey().equals(name)) return entry.getValue();\n"
            "            return -1;"
        },
    ),
    Plant("renamed-and-slower", "Ingest.crc", {"checksum(": "crc(", "at < 32; at++": "at < 96; at++"}),
]

# Changes that lockstep, or a robust estimator, could be blind to.
FOR_VERDICTS = [
    Plant(
        "rare-stall",
        "Ingest.commit",
        _before(
            _COMMIT, "if (batches % 15000 == 0) try { Thread.sleep(50); } catch (InterruptedException e) { return 0; }"
        ),
    ),
    Plant(
        "busy-threads",
        "Ingest.spin",
        {
            _FIELD: f"""{_FIELD}
    static volatile long spins;
    static void spin() {{ while (true) spins++; }}
    static {{
        for (int count = 0; count < Runtime.getRuntime().availableProcessors(); count++) {{
            Thread poller = new Thread(Ingest::spin);
            poller.setDaemon(true);
            poller.start();
        }}
    }}"""
        },
    ),
    Plant("contention", "Ingest.digest", {"static long digest(": "static synchronized long digest("}, SHARED),
    Plant(
        "gc-pressure",
        "Ingest.commit",
        {
            _FIELD: f"{_FIELD}\n    private final byte[][] recent = new byte[4096][];",
            **_before(_COMMIT, "recent[(int) (batches % recent.length)] = new byte[24 << 10];"),
        },
    ),
]

# Changes of 50% or more, which should need little time.
LARGE = [
    Plant("triple-digest", "Ingest.digest", {"round < 128": "round < 384"}),
    Plant("huge-buffer", "Ingest.encode", {"new byte[64]": "new byte[16384]"}),
    Plant("long-sleep", "Ingest.commit", _before(_COMMIT, "java.util.concurrent.locks.LockSupport.parkNanos(50_000);")),
    Plant(
        "one-monitor",
        "Ingest.digest",
        {"static long digest(": "static synchronized long digest(", "static String r": "static synchronized String r"},
        SHARED,
    ),
    Plant(
        "one-lock",
        "Ingest.process",
        {
            _FIELD: f"{_FIELD}\n    private static final ReentrantLock LOCK = new ReentrantLock();",
            "import java.util.Map;": "import java.util.Map;\nimport java.util.concurrent.locks.ReentrantLock;",
            "long[] fields = decode(line);": "LOCK.lock();\n            long[] fields = decode(line);",
            "spread(encoded);": "spread(encoded);\n            LOCK.unlock();",
        },
        SHARED,
    ),
]
