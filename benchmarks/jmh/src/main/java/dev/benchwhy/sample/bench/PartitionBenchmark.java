package dev.benchwhy.sample.bench;

import dev.benchwhy.sample.Partitioner;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Bound by the CPU: hashes keys, and allocates nothing. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class PartitionBenchmark {
    private final Partitioner partitioner = new Partitioner(48);
    private final byte[][] keys = new byte[64][256];

    @Setup
    public void makeKeys() {
        Random random = new Random(1);
        for (byte[] key : keys) {
            random.nextBytes(key);
        }
    }

    @Benchmark
    public int route() {
        int sum = 0;
        for (byte[] key : keys) {
            sum += partitioner.partition(key);
        }
        return sum;
    }
}
