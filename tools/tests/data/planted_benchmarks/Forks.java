package planted;

import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Benchmarks that show what kind of JVM they run in. They are added to the conformance project. */
public class Forks {
    public static class Census extends Plant {
        private int fewest = Integer.MAX_VALUE;

        @Benchmark
        public long count() {
            fewest = Math.min(fewest, Runtime.getRuntime().availableProcessors());
            return Plain.mix(fewest, 100_000);
        }

        @TearDown
        public void print(BenchmarkParams params) {
            System.out.println("processors=" + fewest + " threads=" + params.getThreads() + " blackholes="
                    + Boolean.getBoolean("compilerBlackholesEnabled") + " flags="
                    + java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
        }
    }

    @Fork(jvmArgs = "-XX:+UseSerialGC", jvmArgsAppend = "-Dkept=yes")
    public static class Collector extends Census {
    }

    /** It is paced, so its score says nothing, and it writes how many rows it moved. */
    public static class Pipeline extends Plant {
        private int iteration;

        @Benchmark
        public void move() {
            await(1000);
        }

        @TearDown(Level.Iteration)
        public void write() throws Exception {
            Files.createDirectories(Paths.get("out"));
            int rows = ++iteration == 1 ? 1 : HEAD ? 600 : 1000;
            String json = "{\"rows\": " + rows + ", \"latency\": {\"p99.9\": 7.5}}";
            Files.write(Paths.get("out", "run-" + iteration + ".json"), json.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Each of the head's calls allocates in a thread of its own. */
    public static class Churn extends Plant {
        private volatile byte[] made;

        @Benchmark
        public void delegate() throws InterruptedException {
            daemon(() -> made = new byte[HEAD ? 100_000 : 0]).join();
            await(1000);
        }
    }

    @BenchmarkMode(Mode.SampleTime)
    @OutputTimeUnit(TimeUnit.NANOSECONDS)
    public static class Frugal extends Plant {
        @Benchmark
        public void spin() {
            spin(100);
        }
    }
}
