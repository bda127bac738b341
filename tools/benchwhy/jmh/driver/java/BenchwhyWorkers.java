package org.openjdk.jmh.runner;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

import com.sun.management.ThreadMXBean;

/**
 * JMH's worker threads: their ids, and the bytes that JMH itself allocates on them.
 *
 * <p>A worker passes one latch before an iteration's set-up and another after its last call. What it
 * allocates between the two is the benchmark's, and the rest is JMH's results. This class stands between
 * JMH and its pool, where it can give each iteration latches that read the worker's counter.
 */
final class BenchwhyWorkers extends AbstractExecutorService {
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final AtomicLong benchmarkBytes = new AtomicLong();
    private final ExecutorService pool;
    private final long[] javaIds;
    private final double[] linuxIds;
    private final Field taskControl = field(BenchmarkHandler.BenchmarkTask.class, "control");
    private final Field preSetup = field(InfraControlL2.class, "preSetup");
    private final Field preTearDown = field(InfraControlL2.class, "preTearDown");

    /** A latch that adds the calling thread's allocated bytes to the benchmark's, or subtracts them. */
    private final class Boundary extends CountDownLatch {
        private final int sign;

        Boundary(int sign) {
            super(javaIds.length);
            this.sign = sign;
        }

        @Override
        public void countDown() {
            long id = Thread.currentThread().getId();
            long first = threads.getThreadAllocatedBytes(id);
            // Before JDK 14 a reading allocates, and one of them falls between the two boundaries.
            long reading = sign < 0 ? threads.getThreadAllocatedBytes(id) - first : 0;
            benchmarkBytes.addAndGet(sign * (first + 2 * reading));
            super.countDown();
        }
    }

    /** Virtual threads and custom pools have no fixed workers, and are left alone. */
    BenchwhyWorkers(BenchmarkHandler handler, int count) throws ReflectiveOperationException {
        Field executor = field(BenchmarkHandler.class, "executor");
        String kind = System.getProperty("jmh.executor", "PLATFORM");
        pool = (ExecutorService) executor.get(handler);
        javaIds = new long[kind.equals("PLATFORM") || kind.equals("FIXED_TPE") ? count : 0];
        linuxIds = new double[new File("/proc/thread-self").exists() ? javaIds.length : 0];
        if (javaIds.length > 0) {
            identify();
            executor.set(handler, this);
        }
    }

    /** Linux's ids of the workers; none where /proc is missing. */
    double[] threadIds() {
        return linuxIds;
    }

    /** A total that grows by what JMH allocates on the workers, or NaN if they are not fixed. */
    double jmhBytes() {
        double all = javaIds.length > 0 ? 0 : Double.NaN;
        for (long id : javaIds) {
            all += threads.getThreadAllocatedBytes(id);
        }
        return all - benchmarkBytes.get();
    }

    private void identify() {
        // The barrier makes every worker take exactly one of the tasks.
        CyclicBarrier all = new CyclicBarrier(javaIds.length);
        Callable<Void> identify = new Callable<Void>() {
            @Override
            public Void call() throws Exception {
                int index = all.await();
                javaIds[index] = Thread.currentThread().getId();
                if (linuxIds.length > 0) {
                    linuxIds[index] = Integer.parseInt(new File("/proc/thread-self").getCanonicalFile().getName());
                }
                return null;
            }
        };
        try {
            for (Future<Void> done : pool.invokeAll(Collections.nCopies(javaIds.length, identify))) {
                done.get();
            }
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** JMH wraps an iteration's first task before it starts any, so no worker has seen the old latches. */
    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
        try {
            Object control = taskControl.get(task);
            if (!(preSetup.get(control) instanceof Boundary)) {
                preSetup.set(control, new Boundary(-1));
                preTearDown.set(control, new Boundary(1));
            }
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
        return super.newTaskFor(task);
    }

    static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    @Override
    public void shutdown() {
        pool.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return pool.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return pool.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return pool.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return pool.awaitTermination(timeout, unit);
    }
}
