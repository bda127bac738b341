package org.openjdk.jmh.runner;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * A JMH fork that runs one iteration for each command from benchwhy (jvm_fork.py is the other end).
 *
 * <p>JMH's own handler, generated code and clock do the measuring. Only the loop that decides when
 * the next iteration starts, and how long it lasts, is replaced. That loop takes a package-private
 * type, which is why this class lives in JMH's package.
 *
 * <p>Until its first iteration, it uses no more of the JDK than JMH's ForkedMain does: no lambda, regular
 * expression, formatter or management bean. A cold single shot must find them as cold as in JMH.
 */
public final class BenchwhyFork extends BaseRunner {
    private static final int WARM = 1;
    private static final int MEASURE = 2;
    private static final int COUNTERS = 3;
    private static final int WORKERS = 4;
    private static final int PROFILER = 5;
    private static final int METRICS = 6;
    private static final int FINISH = 7;
    private static final int LABELS = 8;
    private static final int PERCENTILES = 9;
    private static final int RETAINED = 10;
    private static final int CALLS = 11;
    private static final int INSPECT = 12;

    private static final int LAST = 1;
    private static final int DECLARED = 2;

    private final BenchwhyLink link;
    private final Silence silence;
    private final List<IterationResult> profiled = new ArrayList<>();
    private final BenchwhySamples samples = new BenchwhySamples();
    private BenchmarkParams params;
    private BenchmarkHandler handler;
    private Method runIteration;
    private BenchwhyWorkers workers;
    private BenchwhyTally tally;
    private BenchwhyIterations iterations;
    private boolean first = true;

    /** An output format that prints nothing, and notes when JMH says that it interrupted a worker. */
    private static final class Silence implements InvocationHandler {
        boolean interrupted;

        @Override
        public Object invoke(Object proxy, Method method, Object[] args) {
            interrupted |= method.getName().equals("print") && args[0].toString().contains("interrupt");
            return null;
        }

        OutputFormat format() {
            Class<?>[] types = {OutputFormat.class};
            return (OutputFormat) Proxy.newProxyInstance(types[0].getClassLoader(), types, this);
        }
    }

    private BenchwhyFork(Options options, Silence silence, BenchwhyLink link) {
        super(options, silence.format());
        this.silence = silence;
        this.link = link;
    }

    /** The arguments are the two pipes. The first command brings what BenchwhyHost wrote. */
    public static void main(String[] pipes) {
        try {
            BenchwhyLink link = new BenchwhyLink(pipes[0], pipes[1]);
            ObjectInputStream plan = new ObjectInputStream(new ByteArrayInputStream(link.read(link.next()[1])));
            BenchwhyFork fork = new BenchwhyFork((Options) plan.readObject(), new Silence(), link);
            fork.runBenchmarksForked((ActionPlan) plan.readObject(), null);
        } catch (Throwable failure) {
            System.err.println("<failure>");
            unwrap(failure).printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    /** The exception that the benchmark threw, without JMH's wrappers. */
    static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof BenchmarkException || failure instanceof InvocationTargetException;
        if (wrapper && failure.getSuppressed().length > 0) {
            return unwrap(failure.getSuppressed()[0]);
        }
        return wrapper && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }

    @Override
    protected void runBenchmark(BenchmarkParams params, BenchmarkHandler handler, IterationResultAcceptor unused) {
        this.params = params;
        this.handler = handler;
        try {
            runIteration = iterationMethod();
            iterations = Boolean.getBoolean("benchwhy.split") ? new BenchwhyIterations() : null;
            link.reply();
            while (obey(link.next())) {
                // Each command is answered inside obey.
            }
        } catch (IOException lost) {
            throw new UncheckedIOException(lost);
        } catch (Exception failure) {
            throw new BenchmarkException(failure);
        }
    }

    static Method iterationMethod() throws NoSuchMethodException {
        for (Method method : BenchmarkHandler.class.getMethods()) {
            if (method.getName().equals("runIteration")) {
                return method;
            }
        }
        throw new NoSuchMethodException("runIteration");
    }

    /** JMH 1.37 is told which iteration is the first; earlier versions find out by themselves. */
    static IterationResult runIteration(Method method, BenchmarkHandler handler, BenchmarkParams params,
            IterationParams iteration, boolean first, boolean last) throws ReflectiveOperationException {
        return (IterationResult) (method.getParameterCount() == 4
                ? method.invoke(handler, params, iteration, first, last)
                : method.invoke(handler, params, iteration, last));
    }

    private boolean obey(long[] order) throws Exception {
        switch ((int) order[0]) {
            case WARM:
                link.reply(iterate(params.getWarmup(), order[1], order[2], order[3]));
                return true;
            case MEASURE:
                link.reply(iterate(params.getMeasurement(), order[1], order[2], order[3]));
                return true;
            case COUNTERS:
                double uncharged = iterations == null ? 0 : iterations.unchargedBytes();
                link.reply(BenchwhyCounters.read(workers().jmhBytes() + samples.jmhBytes() + uncharged));
                return true;
            case WORKERS:
                link.reply(workers().threadIds());
                return true;
            case PROFILER:
                link.reply(BenchwhyProfiler.execute(link.text(order[1]), link.text(order[2])));
                return true;
            case METRICS:
                link.reply(metrics());
                return true;
            case LABELS:
                link.reply(tally.labels());
                return true;
            case PERCENTILES:
                link.reply(samples.drainPercentiles());
                return true;
            case RETAINED:
                link.reply(BenchwhyCounters.retainedBytes());
                return true;
            case CALLS:
                link.reply((String) Class.forName("dev.benchwhy.calls.CallCounter").getMethod("report").invoke(null));
                return true;
            case INSPECT:
                link.reply(inspect());
                return true;
            case FINISH:
                return false;
            default:
                throw new IllegalStateException("Unknown order " + order[0]);
        }
    }

    private BenchwhyWorkers workers() throws ReflectiveOperationException {
        if (workers == null) {
            workers = new BenchwhyWorkers(handler, params.getThreads());
        }
        return workers;
    }

    /** Asks the agent for the state. JMH 1.37 keeps its generated objects in a map, and earlier ones in its threads. */
    private String inspect() throws ReflectiveOperationException {
        Object stubs = null;
        for (Field field : BenchmarkHandler.class.getDeclaredFields()) {
            if (field.getName().equals("workerData")) {
                field.setAccessible(true);
                stubs = field.get(handler);
            }
        }
        return (String) Class.forName("dev.benchwhy.fork.Inspector").getMethod("report", Object.class).invoke(null, stubs);
    }

    /** Runs one iteration, and more of the same length until {@code totalNanos} have passed. */
    private double[] iterate(IterationParams own, long nanos, long totalNanos, long flags) throws Exception {
        boolean last = (flags & LAST) != 0;
        boolean declared = (flags & DECLARED) != 0;
        // In these modes a batch only divides the count of operations, and JMH cuts that to a whole number.
        // A turn holds too few batches for that, so BenchwhyTally divides instead.
        boolean counted = params.getMode() == Mode.Throughput || params.getMode() == Mode.AverageTime;
        int divisor = counted && !declared ? own.getBatchSize() : 1;
        IterationParams iteration = lasting(own, nanos, own.getBatchSize() / divisor);
        tally = new BenchwhyTally(params, divisor, declared);
        silence.interrupted = false;
        long start = System.nanoTime();
        do {
            runSystemGC();
            IterationResult result = iterations == null ? run(iteration, last) : runInside(own, iteration, last);
            tally.add(result);
            if (own.getType() == IterationType.MEASUREMENT) {
                samples.add(result);
                if (!options.getProfilers().isEmpty()) {
                    profiled.add(result);
                }
            }
        } while (System.nanoTime() - start < totalNanos);
        return tally.close(System.nanoTime() - start, silence.interrupted);
    }

    private IterationResult run(IterationParams iteration, boolean last) throws ReflectiveOperationException {
        IterationResult result = runIteration(runIteration, handler, params, iteration, first, last);
        first = false;
        return result;
    }

    /** Runs a turn inside a declared iteration of some phase. One that is over is first ended by a moment's calls. */
    private IterationResult runInside(IterationParams phase, IterationParams turn, boolean last)
            throws ReflectiveOperationException {
        if (!last && iterations.endsBefore(phase, nanos(turn))) {
            iterations.begin(phase, true);
            tally.addUnmeasured(run(lasting(turn, 0, turn.getBatchSize()), false));
        }
        iterations.begin(phase, last);
        long start = System.nanoTime();
        IterationResult result = run(turn, last);
        iterations.count(phase, nanos(turn), System.nanoTime() - start);
        return result;
    }

    private static IterationParams lasting(IterationParams like, long nanos, int batchSize) {
        return new IterationParams(like.getType(), like.getCount(), new TimeValue(nanos, TimeUnit.NANOSECONDS), batchSize);
    }

    static long nanos(IterationParams iteration) {
        return iteration.getTime().convertTo(TimeUnit.NANOSECONDS);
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
