package org.example.mix.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.example.mix.Mixer;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class MixBenchmark {
    @Param("1")
    public long salt;

    private long seed;

    /** The file lies in this benchmark's module. */
    @Setup
    public void read() throws IOException {
        seed = Files.size(Paths.get("seed.txt"));
    }

    @Benchmark
    public long mix() {
        return Mixer.mix(seed + salt);
    }
}
