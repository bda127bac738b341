package dev.benchwhy.locks;

import java.util.ArrayList;
import java.util.List;

/** A thread wanted one lock while it held another. */
final class Edge {
    private static final int MOST_FRAMES = 32;

    final Node from;
    final Node to;
    final int heldAs;
    final int wantedAs;
    final String heldAt;
    final String thread = Thread.currentThread().getName();
    String wantedAt;
    /** The stack is kept as text, since a Throwable would keep its classes alive. */
    String[] stack;
    /** Every lock that the thread held, and how. */
    final Node[] guards;
    private final int[] guardKinds;

    Edge(Hold held, Node wanted, int kind, String site, Hold[] holds, int count) {
        from = held.node;
        heldAs = held.kind;
        heldAt = held.site;
        to = wanted;
        wantedAs = kind;
        wantedAt = site;
        guards = new Node[count];
        guardKinds = new int[count];
        for (int at = 0; at < count; at++) {
            guards[at] = holds[at].node;
            guardKinds[at] = holds[at].kind;
        }
    }

    /** Takes the stack of another pass through the same lines, or else the current one. */
    Edge withStack(Edge other) {
        stack = other == null ? currentStack() : other.stack;
        if (wantedAt == null) {
            wantedAt = stack.length > 0 ? stack[0] : "";
        }
        return this;
    }

    /** The source locations of the two acquisitions. */
    String lines() {
        return heldAt + " " + wantedAt;
    }

    boolean covers(int otherHeldAs, int otherWantedAs, Hold[] holds, int count) {
        if (heldAs == Hold.READ && otherHeldAs != Hold.READ || wantedAs == Hold.READ && otherWantedAs != Hold.READ) {
            return false;
        }
        for (int guard = 0; guard < guards.length; guard++) {
            boolean held = false;
            for (int at = 0; at < count && !held; at++) {
                held = holds[at].node == guards[guard] && (holds[at].kind != Hold.READ || guardKinds[guard] == Hold.READ);
            }
            if (!held) {
                return false;
            }
        }
        return true;
    }

    /** Tells whether a lock that both held keeps the two from happening at the same time. */
    boolean excludes(Edge other) {
        for (int own = 0; own < guards.length; own++) {
            for (int at = 0; at < other.guards.length; at++) {
                if (guards[own] == other.guards[at] && (guardKinds[own] != Hold.READ || other.guardKinds[at] != Hold.READ)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Tells whether this thread would wait for that of an edge which holds what it wants. */
    boolean waitsFor(Edge next) {
        return wantedAs != Hold.READ || next.heldAs != Hold.READ || to.written;
    }

    private static String[] currentStack() {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String owner = frame.getClassName();
            boolean ours = owner.startsWith("dev.benchwhy.locks.") || owner.startsWith("java.util.concurrent.locks.");
            if (!(ours && frames.isEmpty()) && frames.size() < MOST_FRAMES) {
                String line = frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "";
                String source = frame.getFileName() == null ? "Unknown Source" : frame.getFileName() + line;
                frames.add((owner + "." + frame.getMethodName() + "(" + source + ")").intern());
            }
        }
        return frames.toArray(new String[0]);
    }
}
