import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Ways to take locks. The argument names a method. Only those whose names begin with "hang" ever wait. */
public class Scenarios {
    static final Object A = new Object(), B = new Object(), C = new Object();
    static final Lock X = new ReentrantLock(), Y = new ReentrantLock();
    static final ReadWriteLock P = new ReentrantReadWriteLock(), Q = new ReentrantReadWriteLock();
    static int count;

    public static void main(String[] args) throws Exception {
        Scenarios.class.getDeclaredMethod(args[0]).invoke(null);
        System.out.println("done");
    }

    static void nest(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                count++;
            }
        }
    }

    static void nest(Lock outer, Lock inner) {
        outer.lock();
        inner.lock();
        inner.unlock();
        outer.unlock();
    }

    synchronized void pay(Scenarios other) {
        other.receive();
    }

    synchronized void receive() {
        count++;
    }

    static synchronized void ofTheClass(Runnable inside) {
        inside.run();
    }

    static void blocks() {
        for (int round = 0; round < 1000; round++) {
            nest(A, B);
            nest(B, A);
        }
    }

    static void methods() {
        for (int round = 0; round < 1000; round++) {
            Scenarios one = new Scenarios(), two = new Scenarios();
            one.pay(two);
            two.pay(one);
        }
    }

    static void staticMethods() {
        ofTheClass(() -> nest(A, A));
        synchronized (A) {
            ofTheClass(() -> { });
        }
    }

    static void reentrantLocks() {
        nest(X, Y);
        nest(Y, X);
    }

    static void readWriteLocks() {
        nest(P.readLock(), Q.writeLock());
        nest(Q.readLock(), P.writeLock());
    }

    static void three() {
        nest(A, B);
        nest(B, C);
        nest(C, A);
    }

    static void guardedByDifferentLocks() {
        synchronized (C) {
            nest(A, B);
        }
        ofTheClass(() -> nest(B, A));
    }

    static void upgrade() throws Exception {
        Thread stuck = new Thread(() -> nest(P.readLock(), P.writeLock()));
        stuck.setDaemon(true);
        stuck.start();
        while (!((ReentrantReadWriteLock) P).hasQueuedThreads()) {
            Thread.sleep(5);
        }
    }

    static void oneOrder() {
        nest(A, B);
        nest(B, C);
        nest(A, C);
    }

    static void reentry() {
        synchronized (A) {
            nest(B, A);
        }
        X.lock();
        nest(Y, X);
        X.unlock();
    }

    static void tryLock() throws Exception {
        nest(X, Y);
        Y.lock();
        if (X.tryLock() && X.tryLock(1, TimeUnit.SECONDS)) {
            X.unlock();
            X.unlock();
        }
        Y.unlock();
    }

    static void guarded() {
        synchronized (C) {
            nest(A, B);
            nest(B, A);
        }
    }

    static void downgrade() {
        nest(P.writeLock(), P.readLock());
    }

    static void readersOnly() {
        nest(P.readLock(), Q.readLock());
        nest(Q.readLock(), P.readLock());
    }

    static void releasedByAnException() {
        try {
            ofTheClass(() -> {
                synchronized (A) {
                    throw new IllegalStateException();
                }
            });
        } catch (IllegalStateException expected) {
            nest(B, B);
            nest(B, A);
        }
    }

    /** Run in a heap that could not hold the locks, nor a record of each. */
    static void manyLocks() throws Exception {
        Object lock = new long[1000];
        WeakReference<Object> seen = new WeakReference<>(lock);
        nest(A, lock);
        nest(lock, B);
        lock = null;
        for (int round = 0; round < 100 && seen.get() != null; round++) {
            System.gc();
        }
        if (seen.get() != null) {
            throw new AssertionError("a lock is kept alive");
        }
        for (int round = 0; round < 500_000; round++) {
            nest(new byte[2000], new Object());
        }
    }

    static void hangInThree() throws Exception {
        CountDownLatch ready = new CountDownLatch(3);
        Runnable meet = () -> {
            ready.countDown();
            while (ready.getCount() > 0) {
                Thread.yield();
            }
        };
        new Thread(() -> { synchronized (A) { meet.run(); X.lock(); } }, "first").start();
        new Thread(() -> { X.lock(); meet.run(); P.readLock().lock(); }, "second").start();
        Thread last = new Thread(() -> { P.writeLock().lock(); meet.run(); nest(A, A); }, "third");
        last.start();
        last.join();
    }
}
