package dev.benchwhy.sample.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Public libraries, which have far more code than the sample. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class LibraryBenchmark {
    public static class Task {
        public long id;
        public String name;
        public double progress;
        public List<Task> children = new ArrayList<>();
    }

    private final ObjectMapper mapper = new ObjectMapper();
    private final Task job = new Task();
    private final int[] keys = new Random(1).ints(1000, 0, 600).toArray();
    private final LoadingCache<Integer, String> cache =
            CacheBuilder.newBuilder().maximumSize(500).build(CacheLoader.from(key -> "value-" + key));

    public LibraryBenchmark() {
        for (int id = 0; id < 20; id++) {
            Task task = new Task();
            task.id = id * 7919L;
            task.name = "task-" + id;
            task.progress = id / 20.0;
            job.children.add(task);
        }
    }

    @Benchmark
    public Task jackson() throws IOException {
        return mapper.readValue(mapper.writeValueAsBytes(job), Task.class);
    }

    @Benchmark
    public int guavaCache() {
        int letters = 0;
        for (int key : keys) {
            letters += cache.getUnchecked(key).length();
        }
        return letters;
    }
}
