package org.example.mix.bench;

import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.*;

@State(Scope.Thread)
public class ByMain {
    @Param({})
    public int size;

    @Benchmark
    public int run() {
        return org.example.mix.Release.weight() * size;
    }

    public static void main(String[] arguments) throws Exception {
        ChainedOptionsBuilder options = new OptionsBuilder().include(ByMain.class.getSimpleName());
        new Runner(options.param("size", "7").mode(Mode.AverageTime).jvmArgsAppend("-Dfrom=" + "main").build()).run();
    }
}
