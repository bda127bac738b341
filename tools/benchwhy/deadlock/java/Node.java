package dev.benchwhy.locks;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A lock in the graph. It refers to the lock weakly, and is cleared when the graph forgets it. */
final class Node extends WeakReference<Object> {
    /** The most sets of other held locks that are kept for one pair of locks. */
    private static final int MOST_VARIANTS = 8;
    private static final Edge[] NONE = {};

    /** The orders in which each other lock was wanted while this one was held. */
    final Map<Node, Edge[]> edges = new ConcurrentHashMap<>(2);
    /** A reader keeps another reader waiting only through a writer that has queued between them. */
    volatile boolean written;
    private final int hash;
    private final String type;

    Node(Object lock, int kind) {
        super(lock);
        hash = System.identityHashCode(lock);
        if (kind == Hold.MONITOR) {
            type = lock instanceof Class ? ((Class<?>) lock).getName() + ".class" : lock.getClass().getName();
        } else {
            type = "java.util.concurrent.locks." + (kind == Hold.LOCK ? "ReentrantLock" : "ReentrantReadWriteLock");
        }
    }

    /** Tells whether an order is redundant, because a known order can take part in all of its cycles. */
    boolean knows(int heldAs, Node wanted, int wantedAs, Hold[] holds, int count) {
        Edge[] known = edgesTo(wanted);
        for (Edge edge : known) {
            if (edge.covers(heldAs, wantedAs, holds, count)) {
                return true;
            }
        }
        return known.length >= MOST_VARIANTS;
    }

    Edge[] edgesTo(Node other) {
        return edges.getOrDefault(other, NONE);
    }

    String name(int kind) {
        return type + "@" + Integer.toHexString(hash) + (kind == Hold.READ ? " (read)" : kind == Hold.WRITE ? " (write)" : "");
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public boolean equals(Object other) {
        Object lock;
        return this == other || other instanceof Node && (lock = get()) != null && lock == ((Node) other).get();
    }
}
