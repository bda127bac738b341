package planted;

import java.util.concurrent.*;
import org.openjdk.jmh.annotations.*;

/** Benchmarks with several threads. */
public class Threading {
    /** Four clients share a pool, from which the head has taken a connection. */
    @Threads(4)
    @BenchmarkMode(Mode.Throughput)
    @OutputTimeUnit(TimeUnit.SECONDS)
    public static class Pool extends Plant {
        private final Semaphore connections = new Semaphore(HEAD ? 2 : 3, true);

        @Benchmark
        public void query() throws InterruptedException {
            connections.acquire();
            await(2000);
            connections.release();
        }
    }

    /** A deep buffer hides the head's slower consumer until it has filled. */
    @Warmup(iterations = 4, time = 1)
    public static class HandOff extends Plant {
        private final BlockingQueue<Object> buffer = new ArrayBlockingQueue<>(1200);

        @Setup
        public void start() {
            daemon(() -> {
                while (true) {
                    buffer.poll();
                    await(HEAD ? 1700 : 500);
                }
            });
        }

        @Benchmark
        public void put() throws InterruptedException {
            buffer.put(this);
            await(1000);
        }
    }

    /** The consumer waits for ever once the producer has stopped, until JMH's timeout interrupts it. */
    @State(Scope.Group)
    @Timeout(time = 2)
    public static class Interrupted extends Plant {
        private final Semaphore messages = new Semaphore(0);

        @Benchmark
        @Group("pipe")
        public void produce() {
            await(HEAD ? 1500 : 1000);
            messages.release();
        }

        @Benchmark
        @Group("pipe")
        public void consume() throws InterruptedException {
            messages.acquire();
        }
    }

    /** The head splits its work by the number of processors, and would not if it saw only one. */
    public static class Processors extends Plant {
        @Benchmark
        public void split() {
            spin(Runtime.getRuntime().availableProcessors() > 1 && HEAD ? 260 : 200);
        }
    }
}
