package org.openjdk.jmh.runner;

import java.lang.reflect.Method;

import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;

/**
 * The declared iterations of a fork whose turns lie inside them.
 *
 * <p>To JMH each turn is an iteration. The agent lets the iteration fixtures run only while their switches are on, so
 * that they still run once for each declared length, and the state ages as it does in JMH.
 */
public final class BenchwhyIterations {
    public static volatile boolean setsUp = true;
    public static volatile boolean tearsDown = true;
    /** Whether the agent has put the switches in. */
    public static boolean isWoven;

    /** The declared iteration that has been set up and not yet torn down, if any. */
    private IterationParams open;
    private long usedNanos;

    BenchwhyIterations() {
        if (!isWoven) {
            throw new IllegalStateException("The iteration fixtures could not be switched off");
        }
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
        open = ends ? null : phase;
    }

    /** Counts a turn, given the time that was asked for and the time that it took with any set-up. */
    void count(long askedNanos, long wallNanos) {
        usedNanos += setsUp ? askedNanos : wallNanos;
    }
}
