package planted;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Changes that the primary score hides, or shows the wrong way round. */
public class Metrics {
    /** The head's writer is four times as slow, beside a reader that makes most of the score. */
    @State(Scope.Group)
    @BenchmarkMode(Mode.Throughput)
    @OutputTimeUnit(TimeUnit.SECONDS)
    public static class Writer extends Plant {
        @Benchmark
        @Group("store")
        public void read() {
            await(HEAD ? 400 : 500);
        }

        @Benchmark
        @Group("store")
        public void write() {
            await(HEAD ? 16_000 : 4000);
        }
    }

    /** Most of the head's attempts fail at once, and each counts as an operation. */
    @BenchmarkMode(Mode.Throughput)
    @OutputTimeUnit(TimeUnit.SECONDS)
    public static class Attempts extends Plant {
        @State(Scope.Thread)
        @AuxCounters
        public static class Outcomes {
            public long accepted;
            public long refused;
        }

        private long attempts;

        @Benchmark
        public void offer(Outcomes outcomes) {
            boolean refused = HEAD && ++attempts % 4 != 0;
            await(refused ? 400 : 1500);
            outcomes.refused += refused ? 1 : 0;
            outcomes.accepted += refused ? 0 : 1;
        }
    }

    /** The head is quicker on average, and one call in 40 is ten times as slow. */
    @BenchmarkMode(Mode.SampleTime)
    public static class Tail extends Plant {
        private long calls;

        @Benchmark
        public void request() {
            await(!HEAD ? 1000 : ++calls % 40 == 0 ? 12_000 : 400);
        }
    }

    /** The head's mean is the same, and its median is higher. */
    @BenchmarkMode(Mode.SampleTime)
    public static class Median extends Plant {
        private long calls;

        @Benchmark
        public void request() {
            await(HEAD ? 1000 : ++calls % 4 == 0 ? 2200 : 600);
        }
    }

    /** The head allocates ten times as much, in as much time. */
    public static class Garbage extends Plant {
        @Benchmark
        public byte[] encode() {
            await(1000);
            return new byte[HEAD ? 4000 : 400];
        }
    }
}
