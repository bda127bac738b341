package org.openjdk.jmh.runner;

import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import javax.management.JMException;
import javax.management.ObjectName;

/** The JVM's own counters. They are read between iterations, when JMH's clock is not running. */
final class BenchwhyCounters {
    private BenchwhyCounters() {
    }

    /** In the order of the fields of Counters in replies.py. */
    static double[] read(double jmhBytes) {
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
            everAllocatedBytes(threads),
            jmhBytes,
            threads.getTotalStartedThreadCount(),
            threads.getThreadCount(),
            Runtime.getRuntime().totalMemory(),
        };
    }

    /** Bytes allocated by the living threads, except the one that reads the commands. */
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

    /** Bytes allocated by all threads that ever ran, on JDK 21 and later updates of 17; else NaN. */
    private static double everAllocatedBytes(ThreadMXBean threads) {
        com.sun.management.ThreadMXBean hotspot = (com.sun.management.ThreadMXBean) threads;
        try {
            Method total = com.sun.management.ThreadMXBean.class.getMethod("getTotalThreadAllocatedBytes");
            return (Long) total.invoke(hotspot) - hotspot.getThreadAllocatedBytes(Thread.currentThread().getId());
        } catch (ReflectiveOperationException olderJdk) {
            return Double.NaN;
        }
    }

    /** The bytes that a full collection leaves on the heap, or NaN if the JVM makes none. */
    static double retainedBytes() throws JMException {
        double before = read(0)[1];
        // The serial collector leaves dead objects in place, except in every fourth collection.
        boolean serial = false;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            serial |= collector.getName().equals("MarkSweepCompact");
        }
        double least = Double.POSITIVE_INFINITY;
        for (int round = 0; round < (serial ? 4 : 1); round++) {
            collect();
            double used = 0;
            for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
                MemoryUsage usage = pool.getType() == MemoryType.HEAP ? pool.getCollectionUsage() : null;
                used += usage == null ? 0 : usage.getUsed();
            }
            least = Math.min(least, used);
        }
        return read(0)[1] > before ? least : Double.NaN;
    }

    /** A histogram of the live objects takes a full collection, whatever -XX:+DisableExplicitGC says. */
    private static void collect() throws JMException {
        double before = read(0)[1];
        System.gc();
        if (read(0)[1] == before) {
            ManagementFactory.getPlatformMBeanServer().invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                    new Object[] {new String[0]}, new String[] {String[].class.getName()});
        }
    }
}
