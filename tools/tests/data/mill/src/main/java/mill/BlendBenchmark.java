package mill;

import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class BlendBenchmark {
    @Param({"rye", "oat"})
    public String grain;

    @Param({"wet", "dry"})
    public String state;

    @Benchmark
    public void blend() {
        Mill.grind(new String[] {grain, state});
    }
}
