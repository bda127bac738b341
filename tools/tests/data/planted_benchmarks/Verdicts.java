package planted;

import java.nio.file.*;
import java.util.*;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Benchmarks whose verdict is easy to lose. They are added to the conformance project. */
public class Verdicts {
    /** It only waits, so its time hardly depends on the machine. */
    public static class Steady extends Plant {
        @Benchmark
        public void work() {
            await(20_000);
        }
    }

    public static class Quicker extends Plant {
        @Benchmark
        public void work() {
            await(HEAD ? 17_000 : 20_000);
        }
    }

    public static class BackOff extends Plant {
        @Benchmark
        public void call() throws InterruptedException {
            Thread.sleep(HEAD ? 7000 : 2);
        }
    }

    /** The head takes long over its first call alone, which JMH's warm-up hides. */
    public static class LazyStart extends Plant {
        private boolean isLoaded;

        @Benchmark
        public void call() throws InterruptedException {
            Thread.sleep(HEAD && !isLoaded ? 7000 : 2);
            isLoaded = true;
        }
    }

    /** The set-up writes how long a call takes to a fixed name among the temporary files. */
    public static class FixedFile extends Plant {
        private final Path file = Paths.get(System.getProperty("java.io.tmpdir"), "planted-fixed-file");
        private long micros;

        @Setup
        public void write() throws Exception {
            System.out.println("file=" + Files.write(file, new byte[HEAD ? 4000 : 1000]));
        }

        @Setup(Level.Iteration)
        public void read() throws Exception {
            micros = Files.size(file);
        }

        @Benchmark
        public void work() {
            await(micros);
        }
    }

    /** It has one input for each iteration that JMH announces, and the head leaks. */
    public static class Announced extends Plant {
        private final List<byte[]> kept = new ArrayList<>();
        private int inputs;

        int inputsFor(BenchmarkParams run) {
            return run.getWarmup().getCount() + run.getMeasurement().getCount();
        }

        @Setup
        public void prepare(BenchmarkParams run) {
            inputs = inputsFor(run);
        }

        @Setup(Level.Iteration)
        public void next() {
            if (inputs-- == 0) {
                throw new NoSuchElementException();
            }
        }

        @Benchmark
        public void work() {
            kept.add(HEAD ? new byte[2000] : null);
            if (!HEAD) {
                kept.clear();
            }
            await(HEAD ? 4000 : 1000);
        }
    }

    /** It has one input for each iteration that its annotations declare. */
    public static class Counted extends Announced {
        @Override
        int inputsFor(BenchmarkParams run) {
            return 3;
        }
    }

    public static class FasterLeak extends Plant {
        private final List<byte[]> kept = new LinkedList<>();

        @Setup(Level.Iteration)
        public void keepDeclaredIterations() {
        }

        @Benchmark
        public void handle() {
            kept.add(new byte[HEAD ? 9000 : 1000]);
            await(1000);
        }
    }

    /** It throws on both sides, and sooner in the head. */
    public static class Broken extends Plant {
        @Setup(Level.Iteration)
        public void connect() {
            await(HEAD ? 0 : 1_000_000);
            throw new IllegalStateException("no database");
        }

        @Benchmark
        public void query() {
        }
    }
}
