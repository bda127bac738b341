package org.openjdk.jmh.runner;

import java.io.File;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** What the JVM knows about itself. Read between iterations, when JMH's clock is not running. */
final class BenchwhyCounters {
    private BenchwhyCounters() {
    }

    /** In the order of the fields of Counters in fork.py. */
    static double[] read() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        double collections = 0;
        double collectionMillis = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            // ZGC and Shenandoah report their concurrent cycles beside their pauses.
            if (!collector.getName().endsWith("Cycles")) {
                collections += collector.getCollectionCount();
                collectionMillis += collector.getCollectionTime();
            }
        }
        return new double[] {
            compiler == null ? 0 : compiler.getTotalCompilationTime(),
            collections,
            collectionMillis,
            allocatedBytes(threads),
            threads.getTotalStartedThreadCount(),
            threads.getThreadCount(),
            Runtime.getRuntime().totalMemory(),
        };
    }

    /** Bytes allocated by the living threads, but for the one that takes the orders. */
    private static double allocatedBytes(ThreadMXBean threads) {
        com.sun.management.ThreadMXBean hotspot = (com.sun.management.ThreadMXBean) threads;
        long[] ids = threads.getAllThreadIds();
        long[] bytes = hotspot.getThreadAllocatedBytes(ids);
        double sum = 0;
        for (int i = 0; i < ids.length; i++) {
            sum += ids[i] == Thread.currentThread().getId() ? 0 : Math.max(0, bytes[i]);
        }
        return sum;
    }

    /** Linux's ids of JMH's worker threads; none where /proc is missing or the workers are not fixed threads. */
    static double[] threadIds(ExecutorService workers, int count) throws Exception {
        File self = new File("/proc/thread-self");
        String executor = System.getProperty("jmh.executor", "PLATFORM");
        if (!self.exists() || !(executor.equals("PLATFORM") || executor.equals("FIXED_TPE"))) {
            return new double[0];
        }
        // The barrier makes every worker take exactly one of the tasks.
        CyclicBarrier all = new CyclicBarrier(count);
        Callable<Integer> ownId = () -> {
            all.await();
            return Integer.valueOf(self.toPath().toRealPath().getFileName().toString());
        };
        List<Future<Integer>> answers = workers.invokeAll(Collections.nCopies(count, ownId));
        double[] ids = new double[count];
        for (int i = 0; i < count; i++) {
            ids[i] = answers.get(i).get();
        }
        return ids;
    }
}
