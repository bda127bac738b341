package dev.benchwhy.sample.bench;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/** Other benchmarks, repeated. One more round is a change whose true size is known. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class RepeatedBenchmark {
    /** Not a constant, so that both sides get the same machine code. */
    private int rounds = 20;

    private final PartitionBenchmark partition = new PartitionBenchmark();
    private final ParseBenchmark parse = new ParseBenchmark();
    private final TaskStoreBenchmark.Insert store = new TaskStoreBenchmark.Insert();
    private final LogBenchmark log = new LogBenchmark();
    private final IngestBenchmark ingest = new IngestBenchmark();

    @Setup
    public void prepare() {
        partition.makeKeys();
        parse.makeLine();
        store.size = 1000;
        store.fill();
    }

    @Benchmark
    public void route(Blackhole sink) {
        for (int round = 0; round < rounds; round++) {
            sink.consume(partition.route());
        }
    }

    @Benchmark
    public void line(Blackhole sink) {
        for (int round = 0; round < rounds; round++) {
            sink.consume(parse.line());
        }
    }

    @Benchmark
    public void job(Blackhole sink) {
        for (int round = 0; round < rounds; round++) {
            sink.consume(store.job());
        }
    }

    @Benchmark
    public void levels(Blackhole sink) {
        for (int round = 0; round < rounds; round++) {
            sink.consume(log.levels());
        }
    }

    @Benchmark
    public void batch(Blackhole sink) {
        for (int round = 0; round < rounds; round++) {
            sink.consume(ingest.alone());
        }
    }
}
