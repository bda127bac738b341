package org.openjdk.jmh.runner;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;

import com.sun.management.ThreadMXBean;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;

/**
 * The declared iterations of a fork whose turns lie inside them.
 *
 * <p>To JMH each turn is an iteration. The agent lets the iteration fixtures run only while their switches are on, so
 * that they still run once for each declared length, and the state ages as it does in JMH.
 *
 * <p>What a set-up allocates counts among its iteration's bytes. Turns seldom cover whole iterations, so each turn is
 * charged with its part of those bytes.
 */
public final class BenchwhyIterations {
    public static volatile boolean setsUp = true;
    public static volatile boolean tearsDown = true;
    /** Whether the agent has put the switches in. */
    public static boolean isWoven;

    private static ThreadMXBean threads;
    /** What the open iteration's set-up has allocated. Only one thread runs at a time, and JMH's latches order them. */
    private static long setUpBytes;

    /** The declared iteration that has been set up and not yet torn down, if any. */
    private IterationParams open;
    private long usedNanos;
    private double unchargedBytes;

    BenchwhyIterations() {
        if (!isWoven) {
            throw new IllegalStateException("The iteration fixtures could not be switched off");
        }
        threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    }

    /** The worker calls this before a set-up. */
    public static void enterSetUp() {
        setUpBytes -= threads.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    /** The worker calls this after a set-up. */
    public static void leaveSetUp() {
        setUpBytes += threads.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    /** The name of the switch for a state's method, or null if that is no iteration fixture. */
    public static String switchOf(Class<?> state, String name) {
        for (Class<?> type = state; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                Setup setup = method.getAnnotation(Setup.class);
                TearDown tearDown = method.getAnnotation(TearDown.class);
                if (method.getName().equals(name) && setup != null && setup.value() == Level.Iteration) {
                    return "setsUp";
                }
                if (method.getName().equals(name) && tearDown != null && tearDown.value() == Level.Iteration) {
                    return "tearsDown";
                }
            }
        }
        return null;
    }

    /** Whether the open iteration must end before a turn, which is of another phase or would make it too long. */
    boolean endsBefore(IterationParams phase, long nanos) {
        return open != null && (open != phase || usedNanos + nanos > BenchwhyFork.nanos(phase));
    }

    /** Sets the switches for a turn. */
    void begin(IterationParams phase, boolean ends) {
        setsUp = open == null;
        tearsDown = ends;
        usedNanos = setsUp ? 0 : usedNanos;
        setUpBytes = setsUp ? 0 : setUpBytes;
        open = ends ? null : phase;
    }

    /** Counts a turn, given the time that was asked for and the time that it took with any set-up. */
    void count(IterationParams phase, long askedNanos, long wallNanos) {
        long nanos = setsUp ? askedNanos : wallNanos;
        usedNanos += nanos;
        unchargedBytes += setsUp ? setUpBytes : 0;
        unchargedBytes -= setUpBytes * Math.min(1, (double) nanos / BenchwhyFork.nanos(phase));
    }

    /** The bytes that the set-ups have allocated, less those that the turns were charged with. */
    double unchargedBytes() {
        return unchargedBytes;
    }
}
