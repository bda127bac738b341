package dev.benchwhy.sample.bench;

import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.*;

/** Benchmarks that short turns, or a careless controller, would get wrong. */
public class Unusual {
    @State(Scope.Thread)
    @BenchmarkMode(Mode.AverageTime)
    @OutputTimeUnit(TimeUnit.MICROSECONDS)
    public abstract static class Timed {
    }

    public static class Plain extends Timed {
        @Benchmark
        public long both() {
            return Work.steady(2000) + Work.planted(1000) + Work.boxed();
        }

        @Benchmark
        public long oldName() {
            return 1;
        }
    }

    public static class Sizes extends Timed {
        @Param({"200", "2000", "20000"})
        public int n;

        @Benchmark
        public long sized() {
            return Work.steady(Work.changed ? n * n / 200 : n);
        }
    }

    public static class Shapes extends Timed {
        @Benchmark
        @BenchmarkMode({Mode.Throughput, Mode.SampleTime})
        @Measurement(batchSize = 10)
        public long modes() {
            return Work.planted(5000);
        }

        @Benchmark
        @BenchmarkMode(Mode.SingleShotTime)
        @Warmup(iterations = 3)
        @Measurement(iterations = 6)
        public void shots() throws InterruptedException {
            Thread.sleep(30 * Work.times);
        }

        @Benchmark
        @Threads(2)
        public long threads() {
            return Work.planted(5000);
        }

        @Benchmark
        @Group("group")
        public long quick() {
            return Work.steady(10);
        }

        @Benchmark
        @Group("group")
        public long slow() {
            return Work.planted(5000);
        }

        @Benchmark
        public void longOperation() throws InterruptedException {
            Thread.sleep(30 * Work.times);
        }
    }

    public abstract static class Resetting extends Timed {
        @Setup(Level.Iteration)
        public void reset() {
        }
    }

    @Warmup(iterations = 1, time = 150, timeUnit = TimeUnit.MILLISECONDS)
    @Measurement(iterations = 2, time = 150, timeUnit = TimeUnit.MILLISECONDS)
    public static class Fixture extends Resetting {
        @Override
        public void reset() {
        }

        @Benchmark
        public long work() {
            return Work.planted(5000);
        }
    }

    /** Only one JVM at a time can hold the file. */
    public static class Exclusive extends Timed {
        private RandomAccessFile file;
        private FileLock lock;

        @Setup
        public void open() throws Exception {
            file = new RandomAccessFile(System.getProperty("file"), "rw");
            lock = java.util.Objects.requireNonNull(file.getChannel().tryLock(), "in use");
        }

        @Benchmark
        public long work() {
            return Work.planted(5000);
        }
    }

    public static class Hidden extends Timed {
        private static volatile long spins;
        private int calls;

        @State(Scope.Benchmark)
        public static class Pollers {
            @Setup
            public void start() {
                for (int count = 0; Work.changed && count < 3 * Runtime.getRuntime().availableProcessors(); count++) {
                    Thread poller = new Thread(() -> {
                        while (true) {
                            spins++;
                        }
                    });
                    poller.setDaemon(true);
                    poller.start();
                }
            }
        }

        @Benchmark
        public long busyThreads(Pollers pollers) {
            return Work.steady(5000);
        }

        @Benchmark
        public void rareStall() {
            long end = System.nanoTime() + 100_000;
            while (System.nanoTime() < end) {
                Work.steady(1);
            }
            if (Work.changed && ++calls % 1000 == 0) {
                LockSupport.parkNanos(100_000_000);
            }
        }
    }

    @Fork(jvmArgsAppend = {"-Ddeclared=yes", "-Xms64m", "-Xmx96m"})
    public static class Flags extends Timed {
        @Param("plain")
        public String text;

        @Benchmark
        public long check() {
            return Work.steady(100);
        }

        @TearDown
        public void print() {
            System.out.println("declared=" + System.getProperty("declared") + " given=" + System.getProperty("given")
                    + " text=" + text.chars().sum());
        }
    }
}
