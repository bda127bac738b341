package dev.benchwhy.sample.bench;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.ThreadParams;

/** Benchmarks that hang or die. */
public class Troubled {
    static final Object LEDGER = new Object();
    static final ReentrantLock JOURNAL = new ReentrantLock();
    static volatile long sink;

    public static class Crossed extends Unusual.Timed {
        @Benchmark
        public void inTheHead() throws Exception {
            if (!Work.changed) {
                return;
            }
            CyclicBarrier both = new CyclicBarrier(2);
            new Thread(() -> {
                JOURNAL.lock();
                meet(both);
                synchronized (LEDGER) {
                    sink++;
                }
            }, "<b>auditor</b>").start();
            synchronized (LEDGER) {
                meet(both);
                JOURNAL.lock();
            }
        }

        static void meet(CyclicBarrier both) {
            try {
                both.await();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }
    }

    /** Two threads that take two locks in opposite orders. */
    @Threads(2)
    public static class Opposed extends Unusual.Timed {
        static final ReentrantLock[] LOCKS = {new ReentrantLock(), new ReentrantLock()};
        static final CyclicBarrier BOTH = new CyclicBarrier(2);

        @Benchmark
        public void monitors(ThreadParams thread) {
            synchronized (LOCKS[thread.getThreadIndex()]) {
                Crossed.meet(BOTH);
                synchronized (LOCKS[1 - thread.getThreadIndex()]) {
                    sink++;
                }
            }
        }

        @Benchmark
        public void locks(ThreadParams thread) {
            LOCKS[thread.getThreadIndex()].lock();
            Crossed.meet(BOTH);
            LOCKS[1 - thread.getThreadIndex()].lock();
        }
    }

    public static class Stall extends Unusual.Timed {
        @Benchmark
        public void upgrade() {
            ReadWriteLock lock = new ReentrantReadWriteLock();
            lock.readLock().lock();
            lock.writeLock().lock();
        }

        @Benchmark
        public void stamped() {
            StampedLock lock = new StampedLock();
            lock.readLock();
            lock.writeLock();
        }

        @Benchmark
        public void latch() throws Exception {
            new CountDownLatch(1).await();
        }

        @Benchmark
        public Object pool() throws Exception {
            ExecutorService one = Executors.newSingleThreadExecutor();
            return one.submit(() -> one.submit(() -> 1).get()).get();
        }

        @Benchmark
        public void loop() {
            while (true) sink++;
        }
    }

    public static class Slow extends Unusual.Timed {
        @Setup
        public void load() {
            long end = System.nanoTime() + Long.getLong("seconds") * 1_000_000_000L;
            while (System.nanoTime() < end) {
                sink += tree(24, sink);
            }
        }

        static long tree(int depth, long seed) {
            return depth == 0 ? seed + 1 : left(depth - 1, seed) + tree(depth - 1, seed * 3);
        }

        static long left(int depth, long seed) {
            return tree(depth, seed ^ depth);
        }

        @Benchmark
        public long afterwards() {
            return Work.steady(100);
        }
    }

    public static class Patient extends Unusual.Timed {
        @Setup
        public void download() throws Exception {
            new ProcessBuilder("sleep", "8").start().waitFor();
        }

        @Benchmark
        public long afterwards() {
            return Work.steady(100);
        }
    }

    /** A timer ticks throughout. It ends the set-up after some seconds, and never ends the benchmark's own wait. */
    public static class Polling extends Unusual.Timed {
        @Setup
        public void start() {
            long ready = System.nanoTime() + Long.getLong("seconds") * 1_000_000_000L;
            CompletableFuture<Void> started = new CompletableFuture<>();
            Executors.newSingleThreadScheduledExecutor().scheduleWithFixedDelay(() -> {
                if (System.nanoTime() > ready) {
                    started.complete(null);
                }
            }, 0, 500, TimeUnit.MILLISECONDS);
            started.join();
        }

        @Benchmark
        public void unanswered() {
            new CompletableFuture<Void>().join();
        }
    }

    public static class Risky extends Unusual.Timed {
        @Benchmark
        public void bothWays() {
            synchronized (LEDGER) {
                JOURNAL.lock();
                JOURNAL.unlock();
            }
            JOURNAL.lock();
            synchronized (LEDGER) {
                sink++;
            }
            JOURNAL.unlock();
        }
    }

    public static class Dying extends Unusual.Timed {
        static final List<long[]> KEPT = new ArrayList<>();

        @Benchmark
        public void throwing() {
            throw new IllegalStateException("planted fault " + System.getenv("BENCHWHY_PLANTED_TOKEN"));
        }

        @Benchmark
        public void exiting() {
            System.exit(7);
        }

        @Benchmark
        @Fork(jvmArgs = "-Xmx32m")
        public void leaking() {
            KEPT.add(new long[10_000]);
        }

        @Benchmark
        public void crashing() throws Exception {
            Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            field.setAccessible(true);
            field.getType().getMethod("putAddress", long.class, long.class).invoke(field.get(null), 0L, 0L);
        }

        @Benchmark
        public void flooding() {
            System.out.write(new byte[40_000_000], 0, 40_000_000);
        }
    }
}
