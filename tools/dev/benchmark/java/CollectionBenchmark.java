package dev.benchwhy.sample.bench;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** The JDK's own collections, which forks of the same code often compile differently. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class CollectionBenchmark {
    private final int[] numbers = new Random(1).ints(2000).toArray();

    @Benchmark
    public Map<String, Integer> hashMap() {
        Map<String, Integer> map = new HashMap<>();
        for (int at = 0; at < 1000; at++) {
            map.put("key-" + at, at);
        }
        return map;
    }

    @Benchmark
    public int[] sort() {
        int[] copy = numbers.clone();
        Arrays.sort(copy);
        return copy;
    }
}
