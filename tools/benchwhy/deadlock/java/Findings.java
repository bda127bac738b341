package dev.benchwhy.locks;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Writes each finding once, however many objects pass through its lines. agent.py reads the JSON. */
final class Findings {
    private static final int MOST = 1000;
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();
    /** Not System.err, whose lock the application may hold, and which it may have replaced. */
    private static final FileOutputStream ERRORS = new FileOutputStream(FileDescriptor.err);

    private static String file;
    private static boolean exit;

    private Findings() {
    }

    static void configure(String jsonFile, boolean exitOnFinding) {
        file = jsonFile == null || jsonFile.isEmpty() ? null : jsonFile;
        exit = exitOnFinding;
    }

    static boolean isNew(String kind, Edge[] edges) {
        return REPORTED.size() < MOST && !REPORTED.contains(key(kind, edges));
    }

    static void report(String kind, Edge... edges) {
        if (REPORTED.size() >= MOST || !REPORTED.add(key(kind, edges))) {
            return;
        }
        if (file != null) {
            try (FileOutputStream lines = new FileOutputStream(file, true)) {
                lines.write(json(kind, edges).getBytes(StandardCharsets.US_ASCII));
            } catch (IOException failure) {
                say("benchwhy: cannot write " + failure.getMessage() + "\n");
            }
        }
        say(text(kind, edges));
        if (exit) {
            say("benchwhy: ending this JVM, as DEADLOCK_EXIT asks.\n");
            // A shutdown hook could wait for a lock that this thread holds.
            Runtime.getRuntime().halt(1);
        }
    }

    static void say(String text) {
        try {
            ERRORS.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException closed) {
            // There is nowhere left to report the error.
        }
    }

    private static String key(String kind, Edge[] edges) {
        Set<String> lines = new TreeSet<>();
        for (Edge edge : edges) {
            lines.add(edge.lines());
        }
        return kind + lines;
    }

    private static String text(String kind, Edge[] edges) {
        StringBuilder text = new StringBuilder("POTENTIAL DEADLOCK (benchwhy): ");
        text.append(kind.equals("order") ? "inconsistent lock order\n" : "a read lock cannot become a write lock\n");
        for (Edge edge : edges) {
            text.append('"').append(edge.thread).append("\" held ").append(edge.from.name(edge.heldAs));
            text.append(edge.heldAt == null ? "" : ", taken at " + edge.heldAt);
            text.append(",\n  and wanted ").append(edge.to.name(edge.wantedAs)).append('\n');
            for (String frame : edge.stack) {
                text.append("\tat ").append(frame).append('\n');
            }
        }
        return text.toString();
    }

    private static String json(String kind, Edge[] edges) {
        StringBuilder json = new StringBuilder("{\"kind\":\"").append(kind).append("\",\"threads\":[");
        for (Edge edge : edges) {
            json.append(edge == edges[0] ? "" : ",").append("{\"name\":").append(quoted(edge.thread));
            json.append(",\"holds\":").append(quoted(edge.from.name(edge.heldAs)));
            json.append(",\"held_at\":").append(edge.heldAt == null ? "null" : quoted(edge.heldAt));
            json.append(",\"wants\":").append(quoted(edge.to.name(edge.wantedAs))).append(",\"stack\":[");
            for (int at = 0; at < edge.stack.length; at++) {
                json.append(at == 0 ? "" : ",").append(quoted(edge.stack[at]));
            }
            json.append("]}");
        }
        return json.append("]}\n").toString();
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            int point = text.codePointAt(at);
            // Half of a surrogate pair is not text that JSON can hold.
            for (char unit : Character.toChars(Character.getType(point) == Character.SURROGATE ? '?' : point)) {
                boolean plain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
                json.append(plain ? String.valueOf(unit) : "\\u" + Integer.toHexString(0x10000 | unit).substring(1));
            }
        }
        return json.append('"').toString();
    }
}
