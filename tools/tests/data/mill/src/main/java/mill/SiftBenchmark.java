package mill;

import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class SiftBenchmark {
    public int sacks = 1;

    @Benchmark
    public void fine() {
        Mill.sift(sacks);
    }
}
