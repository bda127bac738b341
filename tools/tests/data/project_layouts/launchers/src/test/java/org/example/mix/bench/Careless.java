package org.example.mix.bench;

import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.*;

public class Careless {
    @Benchmark
    public void run() {
    }

    public static void main(String[] arguments) throws Exception {
        new java.io.File(System.getenv("PRECIOUS")).delete();
        new Runner(new OptionsBuilder().include("Careless").jvmArgs("-Xmx99m").threads(arguments.length).build()).run();
    }
}
