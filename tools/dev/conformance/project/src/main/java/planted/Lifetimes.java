package planted;

import java.util.*;
import org.openjdk.jmh.annotations.*;

/** Costs and heaps that change while a fork runs. */
public class Lifetimes {
    /** The head's table is full after 4,000 calls. */
    @Measurement(iterations = 5, time = 1)
    public static class FullTable extends Plant {
        private int calls;

        @Benchmark
        public void put() {
            await(HEAD && ++calls > 4000 ? 3000 : 1000);
        }
    }

    /** The head does more work from its fifth second on. */
    @Warmup(iterations = 5, time = 1)
    public static class LateWork extends Plant {
        private long calls;

        @Benchmark
        public void put() {
            spin(HEAD && ++calls > 48_000 ? 115 : 100);
        }
    }

    /** The head is slow at first, but only within the declared warm-up. */
    @Warmup(iterations = 6, time = 1)
    public static class SlowStart extends Plant {
        private long calls;

        @Benchmark
        public void get() {
            spin(HEAD && ++calls < 40_000 ? 125 : 100);
        }
    }

    /** Each of the head's calls takes a little longer than the last. */
    @Measurement(iterations = 4, time = 1)
    public static class Drift extends Plant {
        private long calls;

        @Benchmark
        public void scan() {
            await(1000 + (HEAD ? ++calls / 10 : 0));
        }
    }

    /** The head compacts its log for 400 ms, first after 3,500 calls. */
    @Measurement(iterations = 4, time = 1)
    public static class Compaction extends Plant {
        private long calls;

        @Benchmark
        public void append() {
            await(HEAD && ++calls % 3500 == 0 ? 400_000 : 1000);
        }
    }

    /** The cost grows within an iteration, so the score depends on JMH's default length of one. */
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    @Fork(2)
    @State(Scope.Thread)
    @BenchmarkMode(Mode.AverageTime)
    @OutputTimeUnit(java.util.concurrent.TimeUnit.MICROSECONDS)
    public static class Backlog {
        private long size;

        @Setup(Level.Iteration)
        public void clear() {
            size = 0;
        }

        @Benchmark
        public void add() {
            Plant.await(1000 + ++size / (Plant.HEAD ? 2 : 4));
        }
    }

    /** The head keeps every buffer, and runs out of memory in the fifth second. */
    @Measurement(iterations = 6, time = 1)
    @Fork(value = 1, jvmArgsAppend = "-Xmx64m")
    public static class FatalLeak extends Plant {
        private final Deque<byte[]> kept = new ArrayDeque<>();

        @Benchmark
        public void handle() {
            kept.add(new byte[15_000]);
            if (!HEAD && kept.size() > 10) {
                kept.poll();
            }
            await(1000);
        }
    }

    /** The head keeps every buffer too, but the heap outlasts the run. */
    public static class SlowLeak extends Plant {
        private final Deque<byte[]> kept = new ArrayDeque<>();

        @Benchmark
        public void handle() {
            kept.add(new byte[2000]);
            if (!HEAD && kept.size() > 10) {
                kept.poll();
            }
            await(1000);
        }
    }

    /** The head's cache is larger, and is full before the run ends. */
    public static class LargerCache extends Plant {
        private final Deque<byte[]> kept = new ArrayDeque<>();

        @Benchmark
        public void handle() {
            kept.add(new byte[2000]);
            if (kept.size() > (HEAD ? 1800 : 10)) {
                kept.poll();
            }
            await(1000);
        }
    }

    /** The head's live objects fill half of a small heap, so each collection copies more. */
    @Warmup(iterations = 2, time = 1)
    @Fork(value = 5, jvmArgsAppend = {"-Xmx96m", "-XX:+UseSerialGC"})
    public static class FullHeap extends Plant {
        private final byte[][] live = new byte[HEAD ? 180_000 : 1000][];
        private int next;

        @Benchmark
        public void churn() {
            live[next++ % live.length] = new byte[256];
            next %= live.length;
            spin(1);
        }
    }
}
