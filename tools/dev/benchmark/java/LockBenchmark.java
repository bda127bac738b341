package dev.benchwhy.sample.bench;

import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.openjdk.jmh.annotations.*;

/** An operation is one lock that is taken and released, without contention. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.SECONDS)
public class LockBenchmark {
    private final Object outer = new Object();
    private final Object inner = new Object();
    private final Lock first = new ReentrantLock();
    private final Lock second = new ReentrantLock();
    private final Lock read = new ReentrantReadWriteLock().readLock();
    private final Lock write = new ReentrantReadWriteLock().writeLock();
    private int count;

    @Benchmark
    public void monitor() {
        synchronized (outer) {
            count++;
        }
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void nestedMonitors() {
        synchronized (outer) {
            synchronized (inner) {
                count++;
            }
        }
    }

    @Benchmark
    public void reentrant() {
        first.lock();
        count++;
        first.unlock();
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void nestedReentrant() {
        nest(first, second);
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void nestedReadWrite() {
        nest(read, write);
    }

    private void nest(Lock one, Lock two) {
        one.lock();
        two.lock();
        count++;
        two.unlock();
        one.unlock();
    }

    /** Prints when its two threads deadlock. */
    public static class Crossed {
        @Benchmark
        public void deadlock() {
            Lock one = new ReentrantLock();
            Lock two = new ReentrantLock();
            CyclicBarrier both = new CyclicBarrier(2, () -> System.out.println(System.currentTimeMillis()));
            new Thread(() -> cross(one, two, both)).start();
            cross(two, one, both);
        }

        private static void cross(Lock held, Lock wanted, CyclicBarrier both) {
            held.lock();
            try {
                both.await();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
            wanted.lock();
        }
    }
}
