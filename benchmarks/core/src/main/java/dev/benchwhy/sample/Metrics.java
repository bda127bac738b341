package dev.benchwhy.sample;

import java.util.HashMap;
import java.util.Map;

/** Named counters that all of a job's threads share. */
public final class Metrics {
    private final Map<String, long[]> counters = new HashMap<>();

    /** Returns the counter's new value. */
    public synchronized long add(String name, long amount) {
        return counters.computeIfAbsent(name, unused -> new long[1])[0] += amount;
    }
}
