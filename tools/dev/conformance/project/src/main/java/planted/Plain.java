package planted;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Steady code, in JMH's several ways of counting operations. */
public class Plain {
    static long mix(long state, int rounds) {
        for (int round = 0; round < rounds; round++) {
            state = (state ^ state >>> 29) * 0xbf58476d1ce4e5b9L;
        }
        return state;
    }

    @Fork(5)
    public static class MoreWork extends Plant {
        private long seed = 1;

        @Benchmark
        public long hash() {
            return mix(seed, HEAD ? 1200 : 1000);
        }
    }

    @Fork(5)
    public static class LessWork extends Plant {
        private long seed = 1;

        @Benchmark
        public long hash() {
            return mix(seed, HEAD ? 700 : 1000);
        }
    }

    /** A batch takes about as long as a short turn. */
    @Warmup(iterations = 1, time = 1, batchSize = 60)
    @Measurement(iterations = 2, time = 1, batchSize = 60)
    public static class Batch extends Plant {
        @Benchmark
        public void step() {
            spin(HEAD ? 160 : 130);
        }
    }

    /** The head's start-up is the first to use a formatter. */
    @BenchmarkMode(Mode.SingleShotTime)
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    @Fork(20)
    public static class ColdStart extends Plant {
        private double version = 1.5;

        @Benchmark
        public String boot() {
            await(10_000);
            return HEAD ? String.format("%.2f", version) : "1.50";
        }
    }

    @BenchmarkMode(Mode.SingleShotTime)
    @Warmup(iterations = 2, batchSize = 10)
    @Measurement(iterations = 5, batchSize = 10)
    @OutputTimeUnit(TimeUnit.MILLISECONDS)
    public static class Shots extends Plant {
        @Benchmark
        public void load() {
            await(HEAD ? 4000 : 3000);
        }
    }
}
