package dev.benchwhy.trace;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.ZipFile;

/**
 * The record of what a JVM has run and read. Woven code calls the public methods, and traces.py reads the result.
 *
 * <p>A probe keeps the most telling place in which it was hit. A trial's set-up runs once and to its end, so what runs
 * only there is recorded apart: the branches that it did not take will not be taken later.
 */
public final class Probes {
    private static final byte IN_SET_UP = 1;
    /** In an iteration's fixture or a tear-down, or on another thread while nothing is measured. */
    private static final byte ELSEWHERE = 2;
    private static final byte ON_OTHER_THREAD = 3;
    private static final byte MEASURED = 4;
    /** The prefix of a method's entry for each place. */
    private static final String[] PLACES = {null, "set_up_", "", "threaded_", "measured_"};
    private static final byte[] HITS = new byte[1 << 22];
    private static final List<String> ENTRIES = new ArrayList<>();
    private static final Set<String> EVENTS = ConcurrentHashMap.newKeySet();
    /** Only JMH's workers have a value. */
    private static final ThreadLocal<Byte> PLACE = new ThreadLocal<>();
    private static final AtomicInteger MEASURING = new AtomicInteger();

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
        if (HITS[probe] != MEASURED) {
            Byte ofWorker = PLACE.get();
            byte place = ofWorker != null ? ofWorker : MEASURING.get() > 0 ? ON_OTHER_THREAD : ELSEWHERE;
            if (HITS[probe] < place) {
                raise(probe, place);
            }
        }
    }

    private static synchronized void raise(int probe, byte place) {
        HITS[probe] = (byte) Math.max(HITS[probe], place);
    }

    public static void beginSetUp() {
        PLACE.set(IN_SET_UP);
    }

    public static void endSetUp() {
        PLACE.set(ELSEWHERE);
    }

    public static void beginMeasuring() {
        PLACE.set(MEASURED);
        MEASURING.incrementAndGet();
    }

    public static void endMeasuring() {
        MEASURING.decrementAndGet();
        PLACE.set(ELSEWHERE);
    }

    public static void record(Object value, String kind) {
        String name = value instanceof Class ? ((Class<?>) value).getName().replace('.', '/')
                : value instanceof ZipFile ? ((ZipFile) value).getName() : String.valueOf(value);
        if (kind.equals("manifests")) {
            if (!isLoadingClass()) {
                EVENTS.add("resources\tMETA-INF/MANIFEST.MF");
            }
        } else if (!kind.equals("archives") || (name.endsWith(".jar") && !isForEntries())) {
            EVENTS.add(kind + "\t" + name);
        }
    }

    /**
     * Tells whether the JDK is opening or listing a jar to find single entries, which are then recorded one by one.
     * Other code that does so may read all of it.
     */
    private static boolean isForEntries() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String method = frame.getClassName() + "." + frame.getMethodName();
            if (method.equals("java.util.zip.ZipFile.<init>") || method.endsWith("JarLoader.validIndex")
                    || method.startsWith("sun.net.www.protocol.jar.")) {
                return true;
            }
        }
        return false;
    }

    private static boolean isLoadingClass() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().contains("URLClassPath") || frame.getClassName().equals("java.lang.ClassLoader")) {
                return true;
            }
        }
        return false;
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
                text.append(entry.startsWith("methods\t") ? PLACES[HITS[probe]] : "").append(entry).append('\0');
            }
        }
        try (OutputStream out = new FileOutputStream(file)) {
            out.write(text.append("end\t").toString().getBytes(StandardCharsets.UTF_8));
        }
    }
}
