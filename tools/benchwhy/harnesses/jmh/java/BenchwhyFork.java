package org.openjdk.jmh.runner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * A JMH fork whose iterations are ordered one at a time by benchwhy (fork.py is the other end).
 *
 * <p>JMH's own handler, generated code and clock do the measuring. Only the loop that decides when
 * the next iteration starts, and how long it lasts, is replaced. That loop takes a package-private
 * type, which is why this class lives in JMH's package.
 */
public final class BenchwhyFork extends Runner {
    private static final int WARM = 1;
    private static final int MEASURE = 2;
    private static final int COUNTERS = 3;
    private static final int WORKERS = 4;
    private static final int PROFILER = 5;
    private static final int METRICS = 6;
    private static final int FINISH = 7;

    private final BenchwhyLink link;
    private final List<IterationResult> profiled = new ArrayList<>();
    private BenchmarkParams params;
    private BenchmarkHandler handler;
    private Method runIteration;
    private boolean first = true;

    private BenchwhyFork(Options options, BenchwhyLink link) {
        super(options, silence());
        this.link = link;
    }

    /** Arguments, URL-encoded: two pipes, benchmark, mode, NAME=VALUE..., "--", JMH's options. */
    public static void main(String[] encoded) {
        try {
            String[] args = new String[encoded.length];
            for (int i = 0; i < args.length; i++) {
                args[i] = URLDecoder.decode(encoded[i], "UTF-8");
            }
            new BenchwhyFork(options(args), new BenchwhyLink(args[0], args[1])).run();
        } catch (Throwable failure) {
            System.err.println("<failure>");
            unwrap(failure).printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static Options options(String[] args) throws Exception {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(args[2]) + "$")
                .mode(Mode.deepValueOf(args[3]))
                .forks(0)
                .warmupForks(0)
                .shouldFailOnError(true);
        int at = 4;
        for (; !args[at].equals("--"); at++) {
            int equals = args[at].indexOf('=');
            options.param(args[at].substring(0, equals), args[at].substring(equals + 1));
        }
        if (++at < args.length) {
            options.parent(new CommandLineOptions(java.util.Arrays.copyOfRange(args, at, args.length)));
        }
        return options.build();
    }

    /** The exception that the benchmark threw, without JMH's wrappers. */
    private static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof RunnerException
                || failure instanceof BenchmarkException
                || failure instanceof InvocationTargetException;
        if (wrapper && failure.getSuppressed().length > 0) {
            return unwrap(failure.getSuppressed()[0]);
        }
        return wrapper && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }

    /** JMH's own silent format would still probe the JVM for blackhole support, which starts a process. */
    private static OutputFormat silence() {
        Class<?>[] types = {OutputFormat.class};
        return (OutputFormat) Proxy.newProxyInstance(types[0].getClassLoader(), types, (proxy, method, args) -> null);
    }

    @Override
    protected void runBenchmark(BenchmarkParams params, BenchmarkHandler handler, IterationResultAcceptor unused) {
        this.params = params;
        this.handler = handler;
        for (Method method : BenchmarkHandler.class.getMethods()) {
            if (method.getName().equals("runIteration")) {
                runIteration = method;
            }
        }
        try {
            link.reply(params.getThreads(), params.getTimeUnit().toNanos(1),
                    params.getTimeout().convertTo(TimeUnit.SECONDS));
            while (obey(link.next())) {
                // Each order is answered inside obey.
            }
        } catch (IOException lost) {
            throw new UncheckedIOException(lost);
        } catch (Exception failure) {
            throw new BenchmarkException(failure);
        }
    }

    private boolean obey(long[] order) throws Exception {
        switch ((int) order[0]) {
            case WARM:
                link.reply(iterate(params.getWarmup(), order[1], order[2], order[3] != 0));
                return true;
            case MEASURE:
                link.reply(iterate(params.getMeasurement(), order[1], order[2], order[3] != 0));
                return true;
            case COUNTERS:
                link.reply(BenchwhyCounters.read());
                return true;
            case WORKERS:
                Field executor = BenchmarkHandler.class.getDeclaredField("executor");
                executor.setAccessible(true);
                link.reply(BenchwhyCounters.threadIds((ExecutorService) executor.get(handler), params.getThreads()));
                return true;
            case PROFILER:
                link.reply(BenchwhyProfiler.execute(link.text(order[1]), link.text(order[2])));
                return true;
            case METRICS:
                link.reply(metrics());
                return true;
            case FINISH:
                return false;
            default:
                throw new IllegalStateException("Unknown order " + order[0]);
        }
    }

    /** Runs one iteration, and more of the same length until {@code totalNanos} have passed. */
    private double[] iterate(IterationParams own, long nanos, long totalNanos, boolean last) throws Exception {
        TimeValue time = new TimeValue(nanos, TimeUnit.NANOSECONDS);
        IterationParams iteration = new IterationParams(own.getType(), own.getCount(), time, own.getBatchSize());
        BenchwhyTally tally = new BenchwhyTally(params);
        long start = System.nanoTime();
        do {
            runSystemGC();
            // JMH 1.37 is told which iteration is the first; earlier versions find out by themselves.
            IterationResult result = (IterationResult) (runIteration.getParameterCount() == 4
                    ? runIteration.invoke(handler, params, iteration, first, last)
                    : runIteration.invoke(handler, params, iteration, last));
            first = false;
            tally.add(result);
            if (own.getType() == IterationType.MEASUREMENT && !options.getProfilers().isEmpty()) {
                profiled.add(result);
            }
        } while (System.nanoTime() - start < totalNanos);
        return tally.close(System.nanoTime() - start);
    }

    /** What JMH's profilers reported, aggregated by JMH: name, score and unit on each line. */
    @SuppressWarnings("rawtypes")
    private String metrics() {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, Result> entry : new BenchmarkResult(params, profiled).getSecondaryResults().entrySet()) {
            Result metric = entry.getValue();
            lines.append(entry.getKey()).append('\t').append(metric.getScore()).append('\t');
            lines.append(metric.getScoreUnit()).append('\n');
        }
        return lines.toString();
    }
}
