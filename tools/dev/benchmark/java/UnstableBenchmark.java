package dev.benchwhy.sample.bench;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.openjdk.jmh.annotations.*;

/** Three planted causes of an unstable score. Each benchmark also does steady work, which takes most of its time. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class UnstableBenchmark {
    private static final LongUnaryOperator[] STEPS = {value -> value + 1, value -> value ^ 5, value -> value - 3};

    private long seed = 1;

    /** A table with a random multiplier. One that is even leaves most slots unused. */
    @State(Scope.Thread)
    public static class Table {
        final int multiplier = ThreadLocalRandom.current().nextBoolean() ? 31 : 32;
        final int[] slots = new int[256];

        @Setup
        public void fill() {
            for (int key = 1; key <= 128; key++) {
                slots[find(key)] = key;
            }
        }

        int find(int key) {
            int slot = key * multiplier & 255;
            while (slots[slot] != 0 && slots[slot] != key) {
                slot = slot + 1 & 255;
            }
            return slot;
        }
    }

    /** In half of the forks, the set-up shows the JIT other targets of a call. */
    @State(Scope.Thread)
    public static class Pipeline {
        final LongUnaryOperator[] steps = {STEPS[0], STEPS[0], STEPS[0], STEPS[0]};

        @Setup
        public void check() {
            int rounds = ThreadLocalRandom.current().nextBoolean() ? 2000 : 0;
            for (int round = 0; round < rounds; round++) {
                apply(new LongUnaryOperator[] {STEPS[0], STEPS[1], STEPS[2], STEPS[1]}, round);
            }
        }

        static long apply(LongUnaryOperator[] steps, long value) {
            for (int at = 0; at < 256; at++) {
                value = steps[at & 3].applyAsLong(value);
            }
            return value;
        }
    }

    /** Another thread holds the journal's lock now and then. */
    @State(Scope.Thread)
    public static class Journal {
        long length;

        @Setup
        public void start() {
            Thread compactor = new Thread(() -> {
                try {
                    while (true) {
                        Thread.sleep(500);
                        synchronized (this) {
                            Thread.sleep(60);
                        }
                    }
                } catch (InterruptedException stopped) {
                    Thread.currentThread().interrupt();
                }
            });
            compactor.setDaemon(true);
            compactor.start();
        }

        synchronized long append(long value) {
            return length += value;
        }
    }

    @Benchmark
    public long lookUp(Table table) {
        long sum = steady();
        for (int key = 1; key <= 128; key++) {
            sum += table.find(key);
        }
        return sum;
    }

    @Benchmark
    public long dispatch(Pipeline pipeline) {
        return Pipeline.apply(pipeline.steps, steady());
    }

    @Benchmark
    public long write(Journal journal) {
        return journal.append(steady());
    }

    private long steady() {
        long state = seed;
        for (int round = 0; round < 1024; round++) {
            state = (state ^ state >>> 29) * 0xbf58476d1ce4e5b9L;
        }
        return state;
    }
}
