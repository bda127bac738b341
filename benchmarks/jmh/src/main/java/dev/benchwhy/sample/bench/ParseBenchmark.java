package dev.benchwhy.sample.bench;

import dev.benchwhy.sample.LineParser;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Heavy on allocation: every field becomes three strings and a map entry. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class ParseBenchmark {
    private final LineParser parser = new LineParser();
    private String line;

    @Setup
    public void makeLine() {
        StringBuilder text = new StringBuilder();
        for (int field = 0; field < 40; field++) {
            text.append("column").append(field).append('=').append(field * 7919).append(';');
        }
        line = text.toString();
    }

    @Benchmark
    public Map<String, String> line() {
        return parser.parse(line);
    }
}
