package planted;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.*;

/** A benchmark with two behaviours. The variable PLANTED selects the head's. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 2, time = 1)
@Fork(3)
public abstract class Plant {
    static final boolean HEAD = System.getenv("PLANTED") != null;
    static final long MILLIS = 1_000_000;

    /** Waits off the CPU, as a call to a peer does. */
    static void await(long micros) {
        LockSupport.parkNanos(micros * 1000);
    }

    /** Occupies the CPU for a time that does not depend on the machine's speed. */
    static void spin(long micros) {
        long end = System.nanoTime() + micros * 1000;
        while (System.nanoTime() < end) {
            // Only the time matters.
        }
    }

    static Thread daemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
