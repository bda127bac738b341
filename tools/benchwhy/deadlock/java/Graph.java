package dev.benchwhy.locks;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The bounded graph of observed lock orders. Only new orders reach this class. */
final class Graph {
    private static final int MOST_EDGES = 1 << 14;
    private static final int MOST_SPARE_NODES = 1 << 14;
    /** Later passes through the same two lines borrow a stack, as taking one costs microseconds. */
    private static final int STACKS_FOR_TWO_LINES = 32;

    private static final Map<Node, Node> NODES = new ConcurrentHashMap<>();
    /** Oldest first. The class's monitor guards this, and every change to a node's edges. */
    private static final Map<String, ArrayDeque<Edge>> BY_LINES = new HashMap<>();
    private static int edges;
    private static volatile int mostNodes = MOST_SPARE_NODES;

    private Graph() {
    }

    static Node node(Object lock, int kind) {
        if (NODES.size() > mostNodes) {
            forgetSpareNodes();
        }
        Node made = new Node(lock, kind);
        Node known = NODES.putIfAbsent(made, made);
        return known == null ? made : known;
    }

    static void add(Edge edge) {
        if (edge.wantedAt == null) {
            edge.withStack(null);
        }
        // Reported outside the monitor: nothing that may wait for an application's lock runs inside it.
        for (Edge[] cycle : inserted(edge)) {
            Findings.report("order", cycle);
        }
    }

    /** Cycles of readers through this lock have just become possible. */
    static void firstWritten(Node node) {
        node.written = true;
        for (Edge[] variants : node.edges.values()) {
            for (Edge edge : variants) {
                for (Edge[] cycle : Cycles.through(edge)) {
                    Findings.report("order", cycle);
                }
            }
        }
    }

    private static synchronized List<Edge[]> inserted(Edge edge) {
        if (edges >= MOST_EDGES) {
            forgetEdges();
        }
        String lines = edge.lines();
        ArrayDeque<Edge> same = BY_LINES.get(lines);
        if (same == null) {
            BY_LINES.put(lines, same = new ArrayDeque<>(2));
        }
        List<Edge[]> cycles = Cycles.through(edge);
        if (edge.stack == null) {
            edge.withStack(same.size() < STACKS_FOR_TWO_LINES || !cycles.isEmpty() ? null : same.peekLast());
        }
        Edge[] variants = edge.from.edgesTo(edge.to);
        variants = Arrays.copyOf(variants, variants.length + 1);
        variants[variants.length - 1] = edge;
        edge.from.edges.put(edge.to, variants);
        same.add(edge);
        edges++;
        return cycles;
    }

    /** Evicts the oldest edges of the source lines with most edges, so that short-lived locks evict only each other. */
    private static void forgetEdges() {
        for (int kept = MOST_EDGES / 2; edges > MOST_EDGES * 3 / 4; kept /= 2) {
            for (Iterator<ArrayDeque<Edge>> all = BY_LINES.values().iterator(); all.hasNext(); ) {
                ArrayDeque<Edge> same = all.next();
                while (same.size() > kept && (kept > 0 || edges > MOST_EDGES * 3 / 4)) {
                    remove(same.remove());
                }
                if (same.isEmpty()) {
                    all.remove();
                }
            }
        }
    }

    private static void remove(Edge edge) {
        List<Edge> rest = new ArrayList<>(Arrays.asList(edge.from.edgesTo(edge.to)));
        rest.remove(edge);
        if (rest.isEmpty()) {
            edge.from.edges.remove(edge.to);
        } else {
            edge.from.edges.put(edge.to, rest.toArray(new Edge[0]));
        }
        edges--;
    }

    private static synchronized void forgetSpareNodes() {
        Set<Node> used = Collections.newSetFromMap(new IdentityHashMap<Node, Boolean>());
        for (ArrayDeque<Edge> same : BY_LINES.values()) {
            for (Edge edge : same) {
                used.add(edge.to);
                Collections.addAll(used, edge.guards);
            }
        }
        for (Node node : NODES.keySet()) {
            if (!used.contains(node)) {
                NODES.remove(node);
                node.clear();
            }
        }
        mostNodes = used.size() + MOST_SPARE_NODES;
    }
}
