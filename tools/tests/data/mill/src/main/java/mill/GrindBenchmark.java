package mill;

import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class GrindBenchmark {
    private int sacks = 2;

    @Benchmark
    public void coarse() {
        Mill.grind(sacks);
    }
}
