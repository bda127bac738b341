package org.openjdk.jmh.runner;

import java.util.concurrent.TimeUnit;

import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A JVM that runs one case's set-up, one brief iteration and its teardown, for the tracing agent to watch. */
public final class BenchwhyTrace extends BaseRunner {
    /** The status that tracer.py expects. */
    private static final int FINISHED = 42;
    private static final TimeValue ITERATION = new TimeValue(20, TimeUnit.MILLISECONDS);

    private BenchwhyTrace(Options options) {
        super(options, OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT));
    }

    /** The arguments are those of BenchwhyHost, whose folder is not used. */
    public static void main(String[] encoded) {
        try {
            BenchwhyHost host = new BenchwhyHost(encoded);
            new BenchwhyTrace(host.options).runBenchmarksForked(host.plan, null);
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(FINISHED);
    }

    @Override
    protected void runBenchmark(BenchmarkParams params, BenchmarkHandler handler, IterationResultAcceptor unused) {
        IterationParams own = params.getMeasurement();
        IterationParams brief = new IterationParams(own.getType(), own.getCount(), ITERATION, own.getBatchSize());
        try {
            BenchwhyFork.runIteration(BenchwhyFork.iterationMethod(), handler, params, brief, true, true);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
