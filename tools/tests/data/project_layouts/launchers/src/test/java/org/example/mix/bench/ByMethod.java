package org.example.mix.bench;

import org.openjdk.jmh.annotations.Benchmark;

public class ByMethod extends Base {
    @Benchmark
    public void run() {
    }
}
