package org.openjdk.jmh.runner;

import java.util.Collection;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;

/**
 * Turns JMH's scores back into nanoseconds and operations, which can be added up over turns.
 *
 * <p>The layout is: wall time, iterations, all operations (unmeasured ones too), then threads,
 * nanoseconds and operations for each role. A benchmark has one role, except a group in a time
 * mode: JMH averages its members' times, and one sum over all of them would hide a slow member
 * behind a fast one.
 */
@SuppressWarnings("rawtypes")
final class BenchwhyTally {
    private final BenchmarkParams params;
    private final String[] members;
    private final double[] totals;

    BenchwhyTally(BenchmarkParams params) {
        this.params = params;
        boolean apart = params.getThreadGroups().length > 1 && params.getMode() != Mode.Throughput;
        members = apart ? params.getThreadGroupLabels().toArray(new String[0]) : new String[1];
        totals = new double[3 + 3 * members.length];
    }

    void add(IterationResult result) {
        totals[1]++;
        totals[2] += result.getMetadata().getAllOps();
        double rateOfAll = rate(result.getRawPrimaryResults());
        // A sampled iteration can end with no sample. An operation count is cut to a whole number,
        // so a batch that outlasts the iteration counts as none; it is at least a part of one.
        double operations = Math.max(1, result.getMetadata().getMeasuredOps());
        for (int role = 0; role < members.length; role++) {
            Collection<Result> threads = members[role] == null
                    ? result.getRawPrimaryResults()
                    : result.getRawSecondaryResults().get(members[role]);
            double rate = rate(threads);
            totals[3 + 3 * role] = threads.size();
            if (rate > 0 && rateOfAll < Double.POSITIVE_INFINITY) {
                double share = operations * rate / rateOfAll;
                totals[4 + 3 * role] += share / rate * (params.getMode() == Mode.Throughput ? 1 : threads.size());
                totals[5 + 3 * role] += share;
            }
        }
    }

    double[] close(long wallNanos) {
        totals[0] = wallNanos;
        return totals;
    }

    /** Operations a nanosecond, summed over threads. */
    private double rate(Collection<Result> threads) {
        double sum = 0;
        for (Result thread : threads) {
            sum += params.getMode() == Mode.Throughput ? thread.getScore() : 1 / thread.getScore();
        }
        return sum / params.getTimeUnit().toNanos(1);
    }
}
