package dev.benchwhy.sample.bench;

import dev.benchwhy.sample.TaskStore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One job's tasks inserted into, or deleted from, a store that holds {@code size} others. */
public final class TaskStoreBenchmark {
    private static final int JOB_SIZE = 500;

    private TaskStoreBenchmark() {
    }

    @State(Scope.Thread)
    @BenchmarkMode(Mode.AverageTime)
    @OutputTimeUnit(TimeUnit.MICROSECONDS)
    public abstract static class Filled {
        @Param({"1000", "10000", "50000"})
        public int size;

        final TaskStore store = new TaskStore();

        @Setup
        public void fill() {
            for (int task = 0; task < size; task++) {
                store.insert(task, "job-" + task / JOB_SIZE);
            }
        }

        int insertJob() {
            for (int task = size; task < size + JOB_SIZE; task++) {
                store.insert(task, "measured");
            }
            return store.size();
        }

        int deleteJob() {
            for (int task = size; task < size + JOB_SIZE; task++) {
                store.delete(task);
            }
            return store.size();
        }
    }

    public static class Insert extends Filled {
        @Setup(Level.Invocation)
        public void withoutTheJob() {
            deleteJob();
        }

        @Benchmark
        public int job() {
            return insertJob();
        }
    }

    public static class Delete extends Filled {
        @Setup(Level.Invocation)
        public void withTheJob() {
            insertJob();
        }

        @Benchmark
        public int job() {
            return deleteJob();
        }
    }
}
