package dev.benchwhy.locks;

/** A lock that a thread holds now. It is emptied on release and used again, so holding allocates nothing. */
final class Hold {
    static final int MONITOR = 1;
    static final int LOCK = 2;
    static final int READ = 3;
    static final int WRITE = 4;

    Object lock;
    int kind;
    /** Null where the caller is not woven. */
    String site;
    /** Looked up only once the lock is nested with another. */
    Node node;
}
