package dev.benchwhy.locks;

import java.util.Arrays;

/** One thread's locks, in the order in which it took them. Only that thread touches it. */
final class Holder {
    /** Locks beyond these are not followed. */
    private static final int MOST_HELD = 256;
    private static final int RECENT = 8;

    String nextSite;
    private Hold[] holds = new Hold[4];
    private int count;
    private int monitorsBeyond;
    /** Saves the identity hash, which is slow for an object that is locked. */
    private final Node[] recent = new Node[RECENT];
    private int oldestRecent;
    /** Set while the tracker itself runs code that may take a lock. */
    private boolean busy;

    /** Called before the thread may block, so that a finding is written even if it then hangs. */
    void wants(Object lock, int kind, String site) {
        if (count == 0 && kind != Hold.WRITE || busy) {
            return;
        }
        busy = true;
        try {
            Hold strongest = null;
            for (int at = 0; at < count; at++) {
                if (holds[at].lock == lock && (strongest == null || holds[at].kind == Hold.WRITE)) {
                    strongest = holds[at];
                }
            }
            if (strongest == null && Tracker.checksOrder) {
                order(node(lock, kind), kind, site);
            } else if (strongest != null && strongest.kind == Hold.READ && kind == Hold.WRITE) {
                Node node = strongest.node = node(lock, kind);
                Findings.report("upgrade", new Edge(strongest, node, kind, site, holds, 0).withStack(null));
            }
        } finally {
            busy = false;
        }
    }

    void took(Object lock, int kind, String site) {
        if (count == MOST_HELD) {
            monitorsBeyond += kind == Hold.MONITOR ? 1 : 0;
            return;
        }
        if (count == holds.length) {
            holds = Arrays.copyOf(holds, 2 * count);
        }
        Hold hold = holds[count] == null ? holds[count] = new Hold() : holds[count];
        hold.lock = lock;
        hold.kind = kind;
        hold.site = site;
        count++;
    }

    /** A null lock stands for the last one of its kind. */
    void released(Object lock, int kind) {
        if (kind == Hold.MONITOR && monitorsBeyond > 0) {
            monitorsBeyond--;
            return;
        }
        for (int at = count - 1; at >= 0; at--) {
            if (holds[at].kind == kind && (lock == null || holds[at].lock == lock)) {
                remove(at);
                return;
            }
        }
    }

    private void remove(int at) {
        Hold hold = holds[at];
        hold.lock = null;
        hold.node = null;
        if (at < --count) {
            System.arraycopy(holds, at + 1, holds, at, count - at);
            holds[count] = hold;
        }
    }

    private void order(Node wanted, int kind, String site) {
        if (kind == Hold.WRITE && !wanted.written) {
            Graph.firstWritten(wanted);
        }
        for (int at = 0; at < count; at++) {
            if (holds[at].node == null || holds[at].node.get() == null) {
                holds[at].node = node(holds[at].lock, holds[at].kind);
            }
        }
        for (int at = 0; at < count; at++) {
            if (!holds[at].node.knows(holds[at].kind, wanted, kind, holds, count)) {
                // A stack overflow can skip a release, and a lock that is not held must not raise an alarm.
                if (holds[at].kind == Hold.MONITOR && !Thread.holdsLock(holds[at].lock)) {
                    remove(at--);
                } else {
                    Graph.add(new Edge(holds[at], wanted, kind, site, holds, count));
                }
            }
        }
    }

    private Node node(Object lock, int kind) {
        for (Node known : recent) {
            if (known != null && known.get() == lock) {
                return known;
            }
        }
        return recent[oldestRecent++ & RECENT - 1] = Graph.node(lock, kind);
    }
}
