package dev.benchwhy.locks;

/** What the woven classes call. Nothing in this package uses a lambda: linking one takes the JDK's locks. */
public final class Tracker {
    private static final ThreadLocal<Holder> HOLDER = new ThreadLocal<Holder>() {
        @Override
        protected Holder initialValue() {
            return new Holder();
        }
    };

    static boolean checksOrder;

    private Tracker() {
    }

    public static void start(String file, boolean order, boolean exit) {
        checksOrder = order;
        Findings.configure(file, exit);
        // Loads the classes that the hooks need, while no application lock is held.
        Object outer = new Object();
        synchronized (outer) {
            entering(outer, "");
            entering(new Object(), "");
            leftMethod();
            left(outer);
        }
    }

    public static void entering(Object monitor, String site) {
        if (monitor != null) {
            Holder holder = HOLDER.get();
            holder.wants(monitor, Hold.MONITOR, site);
            holder.took(monitor, Hold.MONITOR, site);
        }
    }

    public static void left(Object monitor) {
        HOLDER.get().released(monitor, Hold.MONITOR);
    }

    /** Monitors nest, so the method's own is the last one. */
    public static void leftMethod() {
        HOLDER.get().released(null, Hold.MONITOR);
    }

    /** Records the source location of the next call, which the lock itself could learn only from a stack trace. */
    public static void at(String site) {
        HOLDER.get().nextSite = site;
    }

    public static void wants(Object lock, int kind) {
        Holder holder = HOLDER.get();
        holder.wants(lock, kind, holder.nextSite);
    }

    public static void took(Object lock, int kind) {
        tried(true, lock, kind);
    }

    /** A lock that was only tried waits for nobody for ever, but is held like any other. */
    public static void tried(boolean taken, Object lock, int kind) {
        Holder holder = HOLDER.get();
        if (taken) {
            holder.took(lock, kind, holder.nextSite);
        }
        holder.nextSite = null;
    }

    public static void released(Object lock, int kind) {
        HOLDER.get().released(lock, kind);
    }
}
