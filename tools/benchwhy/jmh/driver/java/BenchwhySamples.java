package org.openjdk.jmh.runner;

import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.SampleTimeResult;
import org.openjdk.jmh.util.SampleBuffer;
import org.openjdk.jmh.util.Statistics;

/** The sampled times of a fork's measured iterations, joined as JMH joins them. */
final class BenchwhySamples {
    /** The size of an array's header, and of a reference, with HotSpot's usual compressed pointers. */
    private static final int HEADER_BYTES = 16;
    private static final int REFERENCE_BYTES = 4;

    private SampleBuffer joined = new SampleBuffer();
    private double histogramBytes;

    @SuppressWarnings("rawtypes")
    void add(IterationResult iteration) throws ReflectiveOperationException {
        for (Result thread : iteration.getRawPrimaryResults()) {
            if (thread instanceof SampleTimeResult) {
                SampleBuffer buffer = (SampleBuffer) BenchwhyWorkers.field(SampleTimeResult.class, "buffer").get(thread);
                joined.addAll(buffer);
                int[][] buckets = (int[][]) BenchwhyWorkers.field(SampleBuffer.class, "hdr").get(buffer);
                histogramBytes += 2 * HEADER_BYTES + REFERENCE_BYTES * buckets.length;
                for (int[] bucket : buckets) {
                    histogramBytes += bucket == null ? 0 : HEADER_BYTES + Integer.BYTES * bucket.length;
                }
            }
        }
    }

    /** The bytes of the histograms, which JMH allocates in the middle of the benchmark's loop. */
    double jmhBytes() {
        return histogramBytes;
    }

    /** The number of samples since the last call, and their median and 99th percentile in nanoseconds. */
    double[] drainPercentiles() {
        Statistics times = joined.getStatistics(1);
        joined = new SampleBuffer();
        return new double[] {times.getN(), times.getPercentile(50), times.getPercentile(99)};
    }
}
