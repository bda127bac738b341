package mill;

import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class PackBenchmark {
    @Param("paper")
    public String bag;

    @Benchmark
    public void fill() {
        Mill.pack();
        Mill.label();
    }

    @Benchmark
    public void burst() {
        Mill.pack();
        throw new IllegalStateException(bag);
    }
}
