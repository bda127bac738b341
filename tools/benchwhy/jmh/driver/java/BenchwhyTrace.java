package org.openjdk.jmh.runner;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A JVM that runs one case's set-up, two brief iterations and its teardown, for the tracing agent to watch. */
public final class BenchwhyTrace extends BaseRunner {
    /** The status that tracer.py expects. */
    private static final int FINISHED = 42;
    /** A cold first call may take all of this iteration, and far longer. */
    private static final long FIRST_MILLIS = 10;
    private final long millis;

    private BenchwhyTrace(Options options, long millis) {
        super(options, OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT));
        this.millis = millis;
    }

    /** Arguments: the second iteration's milliseconds, and BenchwhyHost's with a file for a failure as the folder. */
    public static void main(String[] encoded) throws IOException {
        try {
            BenchwhyHost host = new BenchwhyHost(Arrays.copyOfRange(encoded, 1, encoded.length));
            new BenchwhyTrace(host.options, Long.parseLong(encoded[0])).runBenchmarksForked(host.plan, null);
        } catch (Throwable failure) {
            try {
                byte[] text = BenchwhyFork.unwrap(failure).toString().getBytes(StandardCharsets.UTF_8);
                Files.write(Paths.get(URLDecoder.decode(encoded[1], "UTF-8")), text);
            } finally {
                System.exit(1);
            }
        }
        System.exit(FINISHED);
    }

    @Override
    protected void runBenchmark(BenchmarkParams params, BenchmarkHandler handler, IterationResultAcceptor unused) {
        IterationParams own = params.getMeasurement();
        try {
            for (boolean first : new boolean[] {true, false}) {
                TimeValue time = TimeValue.milliseconds(first ? FIRST_MILLIS : millis);
                IterationParams brief = new IterationParams(own.getType(), own.getCount(), time, own.getBatchSize());
                BenchwhyFork.runIteration(BenchwhyFork.iterationMethod(), handler, params, brief, first, !first);
            }
        } catch (ReflectiveOperationException failure) {
            throw new BenchmarkException(failure);
        }
    }
}
