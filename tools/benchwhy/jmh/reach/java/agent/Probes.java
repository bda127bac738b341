package dev.benchwhy.trace;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The record of what a JVM has run and read. Woven code calls the public methods, and traces.py reads the result.
 *
 * <p>A trial's set-up runs once and to its end, so what runs only there is recorded apart: the branches that it did not
 * take will not be taken later.
 */
public final class Probes {
    private static final byte IN_SET_UP = 1;
    private static final byte ELSEWHERE = 2;
    private static final byte[] HITS = new byte[1 << 22];
    private static final List<String> ENTRIES = new ArrayList<>();
    private static final Set<String> EVENTS = ConcurrentHashMap.newKeySet();
    private static final ThreadLocal<Boolean> SETTING_UP = new ThreadLocal<>();

    private Probes() {
    }

    /** Returns the number of a new probe, which records a value of a kind once it is hit. */
    static synchronized int register(String kind, String value) {
        if (ENTRIES.size() == HITS.length) {
            throw new IllegalStateException("Too many methods");
        }
        ENTRIES.add(kind + "\t" + value);
        return ENTRIES.size() - 1;
    }

    public static void hit(int probe) {
        if (HITS[probe] != ELSEWHERE) {
            byte phase = SETTING_UP.get() == null ? ELSEWHERE : IN_SET_UP;
            if (HITS[probe] < phase) {
                raise(probe, phase);
            }
        }
    }

    private static synchronized void raise(int probe, byte phase) {
        HITS[probe] = (byte) Math.max(HITS[probe], phase);
    }

    public static void beginSetUp() {
        SETTING_UP.set(Boolean.TRUE);
    }

    public static void endSetUp() {
        SETTING_UP.remove();
    }

    public static void record(Object value, String kind) {
        EVENTS.add(kind + "\t" + (value instanceof Class ? ((Class<?>) value).getName().replace('.', '/') : value));
    }

    /** Writes the entries, each ended by a zero, which no name holds. */
    static synchronized void write(String file) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String event : EVENTS) {
            text.append(event).append('\0');
        }
        for (int probe = 0; probe < ENTRIES.size(); probe++) {
            String entry = ENTRIES.get(probe);
            if (HITS[probe] != 0) {
                boolean isSetUpOnly = HITS[probe] == IN_SET_UP && entry.startsWith("methods\t");
                text.append(isSetUpOnly ? "set_up_" : "").append(entry).append('\0');
            }
        }
        try (OutputStream out = new FileOutputStream(file)) {
            out.write(text.append("end\t").toString().getBytes(StandardCharsets.UTF_8));
        }
    }
}
