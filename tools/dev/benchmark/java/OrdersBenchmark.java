package dev.benchwhy.sample.bench;

import dev.benchwhy.sample.Orders;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.lang3.RandomStringUtils;
import org.openjdk.jmh.annotations.*;

/** The parts of Orders, each by itself. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class OrdersBenchmark {
    private final Orders orders = new Orders();
    private final int[] items = new Random(1).ints(256, 0, 1 << 20).toArray();
    private final String[] lines = new String[16];
    private long amount = 12345;

    public OrdersBenchmark() {
        Random random = new Random(2);
        for (int at = 0; at < lines.length; at++) {
            lines[at] = random.ints(8, 100_000, 1_000_000).mapToObj(Integer::toString).collect(Collectors.joining(","));
        }
    }

    @Benchmark
    public long price() throws Throwable {
        return orders.price(items);
    }

    @Benchmark
    public long parse() {
        return orders.parse(lines);
    }

    @Benchmark
    public long book() {
        return orders.book(amount);
    }

    @Benchmark
    @BenchmarkMode(Mode.SampleTime)
    public long latency() {
        return orders.book(amount);
    }

    @Benchmark
    @Threads(2)
    public long contended() {
        return orders.audit(amount);
    }

    @Benchmark
    @Group("desk")
    public long clerk() {
        return orders.book(amount);
    }

    @Benchmark
    @Group("desk")
    public long auditor() {
        return orders.audit(amount);
    }

    @Benchmark
    public long label() {
        return orders.audit(amount) + RandomStringUtils.randomAlphanumeric(8).hashCode();
    }
}
