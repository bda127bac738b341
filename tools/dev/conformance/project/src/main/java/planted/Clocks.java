package planted;

import java.util.concurrent.*;
import org.openjdk.jmh.annotations.*;

/** Code that notices the time that passes while its process is frozen. */
public class Clocks {
    /** A bucket that holds up to a tenth of a second of permits. */
    static final class Bucket {
        private long next;

        long nanosToWait(long microsApart) {
            long now = System.nanoTime();
            next = Math.max(next == 0 ? now : next, now - 100 * Plant.MILLIS) + microsApart * 1000;
            return Math.max(0, next - now);
        }
    }

    /** The head sleeps for its permits. */
    @BenchmarkMode(Mode.Throughput)
    @OutputTimeUnit(TimeUnit.SECONDS)
    public static class Throttle extends Plant {
        private final Bucket bucket = new Bucket();

        @Benchmark
        public void send() {
            await(HEAD ? bucket.nanosToWait(1800) / 1000 : 0);
            await(1000);
        }
    }

    /** The head spins for its permits, so it looks like any code that is bound by the CPU. */
    public static class BusyThrottle extends Plant {
        private final Bucket bucket = new Bucket();

        @Benchmark
        public void send() {
            spin(HEAD ? bucket.nanosToWait(120) / 1000 : 0);
            spin(100);
        }
    }

    /** Both sides are held to one rate, which hides that the head does more work. */
    public static class Paced extends Plant {
        private final Bucket bucket = new Bucket();

        @Benchmark
        public void send() {
            spin(bucket.nanosToWait(200) / 1000);
            spin(HEAD ? 150 : 100);
        }
    }

    /** A timer empties a bounded queue, and the head's takes too few entries. */
    @Warmup(iterations = 2, time = 1)
    public static class TimedDrain extends Plant {
        private final Semaphore room = new Semaphore(300);
        private ScheduledExecutorService timer;

        @Setup
        public void start() {
            timer = Executors.newSingleThreadScheduledExecutor();
            timer.scheduleAtFixedRate(() -> room.release(HEAD ? 3 : 10), 5, 5, TimeUnit.MILLISECONDS);
        }

        @TearDown
        public void stop() {
            timer.shutdownNow();
        }

        @Benchmark
        public void append() throws InterruptedException {
            room.acquire();
            await(1000);
        }
    }

    /** The head's lease would lapse in a pause as long as an iteration. JMH makes none. */
    public static class Lease extends Plant {
        private long renewed;

        @Setup(Level.Iteration)
        public void reset() {
        }

        @Benchmark
        public void call() {
            await(HEAD && renewed != 0 && System.nanoTime() - renewed > 600 * MILLIS ? 400_000 : 1000);
            renewed = System.nanoTime();
        }
    }

    /** The head's session would lapse in a pause as long as a short turn. */
    public static class Session extends Plant {
        private long used;

        @Benchmark
        public void call() {
            spin(HEAD && System.nanoTime() - used > 8 * MILLIS ? 1500 : 100);
            used = System.nanoTime();
        }
    }

    /** The head's cache entry expires sooner, and takes 10 ms to load. */
    public static class ExpiringCache extends Plant {
        private long loaded;

        @Benchmark
        public void get() {
            if (System.nanoTime() - loaded > (HEAD ? 80 : 800) * MILLIS) {
                loaded = System.nanoTime();
                spin(10_000);
            }
            spin(50);
        }
    }

    /** In the head, a timer holds the lock for a sixth of the time. */
    public static class PeriodicFlush extends Plant {
        private final java.util.concurrent.locks.Lock lock = new java.util.concurrent.locks.ReentrantLock(true);
        private ScheduledExecutorService timer;

        @Setup
        public void start() {
            timer = Executors.newSingleThreadScheduledExecutor();
            timer.scheduleAtFixedRate(() -> hold(HEAD ? 10_000 : 0), 60, 60, TimeUnit.MILLISECONDS);
        }

        @TearDown
        public void stop() {
            timer.shutdownNow();
        }

        private void hold(long micros) {
            lock.lock();
            spin(micros);
            lock.unlock();
        }

        @Benchmark
        public void write() {
            hold(100);
        }
    }

    /** A sender waits for a batch to fill, and the head lingers longer. */
    public static class Linger extends Plant {
        private final BlockingQueue<CountDownLatch> pending = new LinkedBlockingQueue<>();

        @Setup
        public void start() {
            daemon(() -> {
                try {
                    while (true) {
                        CountDownLatch sent = pending.take();
                        await(HEAD ? 3000 : 2000);
                        sent.countDown();
                    }
                } catch (InterruptedException stopped) {
                    // The fork is ending.
                }
            });
        }

        @Benchmark
        public void send() throws InterruptedException {
            CountDownLatch sent = new CountDownLatch(1);
            pending.add(sent);
            sent.await();
        }
    }

    /** A peer is away for 20 ms in every 100, and the head backs off for longer. */
    public static class Retries extends Plant {
        @Benchmark
        public void call() {
            while (System.nanoTime() / MILLIS % 100 < 20) {
                await(HEAD ? 50_000 : 2000);
            }
            await(1000);
        }
    }
}
