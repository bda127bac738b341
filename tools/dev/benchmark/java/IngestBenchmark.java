package dev.benchwhy.sample.bench;

import dev.benchwhy.sample.Ingest;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.*;

/** A batch of lines through the pipeline, on one thread or on two that share the regions. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class IngestBenchmark {
    private static final Ingest.Regions REGIONS = new Ingest.Regions();

    private final Ingest ingest = new Ingest(REGIONS);
    private final String[] lines = new String[64];

    public IngestBenchmark() {
        Random random = new Random(1);
        for (int at = 0; at < lines.length; at++) {
            lines[at] = random.ints(8, 100_000, 1_000_000).mapToObj(Integer::toString).collect(Collectors.joining(","));
        }
    }

    @Benchmark
    public long alone() {
        return ingest.process(lines);
    }

    @Benchmark
    @Threads(2)
    public long shared() {
        return ingest.process(lines);
    }
}
