package dev.benchwhy.sample.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.*;

/** Regular expressions and streams: much code for the JIT, and many small objects. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class LogBenchmark {
    private static final Pattern LINE = Pattern.compile("(\\d+) (INFO|WARN|ERROR) \\[([a-z-]+)\\d*] (.*)");

    private final List<String> lines = new ArrayList<>();

    public LogBenchmark() {
        String[] levels = {"INFO", "WARN", "ERROR"};
        for (int at = 0; at < 50; at++) {
            lines.add(at * 7919 + " " + levels[at % 3] + " [task-" + at % 7 + "] wrote " + at * 31 + " rows");
        }
    }

    @Benchmark
    public Map<String, Long> levels() {
        return lines.stream()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .collect(Collectors.groupingBy(line -> line.group(2), Collectors.counting()));
    }
}
