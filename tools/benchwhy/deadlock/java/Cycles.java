package dev.benchwhy.locks;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Searches for cycles of edges that could all be under way at once, which are potential deadlocks. */
final class Cycles {
    /** Bounds the cost of a new edge in a dense graph. Short cycles are looked for first. */
    private static final int MOST_STEPS = 2000;

    private final Edge last;
    private final Cycles before;
    private final int length;

    private Cycles(Edge last, Cycles before) {
        this.last = last;
        this.before = before;
        length = before == null ? 1 : before.length + 1;
    }

    /** The shortest cycles that an edge closes, except those whose source lines have been reported. */
    static List<Edge[]> through(Edge edge) {
        if (edge.to.edges.isEmpty()) {
            return Collections.emptyList();
        }
        List<Edge[]> found = new ArrayList<>();
        Set<Edge> seen = Collections.newSetFromMap(new IdentityHashMap<Edge, Boolean>());
        ArrayDeque<Cycles> paths = new ArrayDeque<>();
        paths.add(new Cycles(edge, null));
        int shortest = Integer.MAX_VALUE;
        for (int steps = 0; !paths.isEmpty() && paths.peek().length <= shortest; ) {
            Cycles path = paths.remove();
            for (Edge closing : path.last.to.edgesTo(edge.from)) {
                if (path.admits(closing) && closing.waitsFor(edge)) {
                    shortest = path.length;
                    Edge[] cycle = new Cycles(closing, path).edges();
                    if (Findings.isNew("order", cycle)) {
                        found.add(cycle);
                    }
                }
            }
            for (Edge[] variants : path.last.to.edges.values()) {
                if (shortest < Integer.MAX_VALUE || ++steps > MOST_STEPS) {
                    break;
                }
                for (Edge next : variants) {
                    if (next.to != edge.from && !next.to.edges.isEmpty() && path.admits(next) && seen.add(next)) {
                        paths.add(new Cycles(next, path));
                    }
                }
            }
        }
        return found;
    }

    private boolean admits(Edge next) {
        for (Cycles path = this; path != null; path = path.before) {
            if (path.last.excludes(next) || path.last.to == next.to) {
                return false;
            }
        }
        return last.waitsFor(next);
    }

    private Edge[] edges() {
        Edge[] edges = new Edge[length];
        for (Cycles path = this; path != null; path = path.before) {
            edges[path.length - 1] = path.last;
        }
        return edges;
    }
}
