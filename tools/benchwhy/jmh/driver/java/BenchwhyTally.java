package org.openjdk.jmh.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.AverageTimeResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ThroughputResult;

/**
 * Turns JMH's scores back into nanoseconds and operations, which can be added up over turns.
 *
 * <p>The layout is: wall time, iterations, all operations (unmeasured ones too), whether JMH interrupted
 * a worker, and the number of roles. Then come threads, nanoseconds and operations for each role, and
 * threads and a value for each of the last iteration's secondary results.
 *
 * <p>A benchmark has one role, except a group in a time mode: JMH averages its members' times, and one
 * sum over all of them would hide a slow member behind a fast one.
 */
@SuppressWarnings("rawtypes")
final class BenchwhyTally {
    private static final int ROLES = 5;

    private final BenchmarkParams params;
    private final int batch;
    private final boolean declared;
    private final List<String> members = new ArrayList<>();
    private final String[] roles;
    private final double[] totals;
    private IterationResult latest;

    /** {@code batch} calls are one operation, although JMH counted each of them. */
    BenchwhyTally(BenchmarkParams params, int batch, boolean declared) {
        this.params = params;
        this.batch = batch;
        this.declared = declared;
        int[] threads = params.getThreadGroups();
        int member = 0;
        for (String label : params.getThreadGroupLabels()) {
            // With -tg 0,1 a member has no thread, and so no result.
            if (threads.length > 1 && member < threads.length && threads[member++] > 0) {
                members.add(label);
            }
        }
        boolean apart = !members.isEmpty() && params.getMode() != Mode.Throughput;
        roles = apart ? members.toArray(new String[0]) : new String[1];
        totals = new double[ROLES + 3 * roles.length];
    }

    /** Counts operations that allocate like any others, and are no part of the score. */
    void addUnmeasured(IterationResult result) {
        totals[2] += (double) result.getMetadata().getAllOps() / batch;
    }

    void add(IterationResult result) {
        latest = result;
        totals[1]++;
        addUnmeasured(result);
        double rateOfAll = rate(result.getRawPrimaryResults()) / batch;
        // A sampled iteration can end with no sample, and JMH counts less than one batch as none.
        double operations = Math.max(1.0, result.getMetadata().getMeasuredOps()) / batch;
        for (int role = 0; role < roles.length; role++) {
            Collection<Result> threads = roles[role] == null
                    ? result.getRawPrimaryResults()
                    : result.getRawSecondaryResults().get(roles[role]);
            double rate = scoreAsRate(threads);
            totals[ROLES + 3 * role] = threads.size();
            if (rate > 0 && rateOfAll < Double.POSITIVE_INFINITY) {
                double share = operations * rate / rateOfAll;
                int clocks = params.getMode() == Mode.Throughput ? 1 : threads.size();
                totals[ROLES + 3 * role + 1] += share / rate * clocks;
                totals[ROLES + 3 * role + 2] += share;
            }
        }
    }

    double[] close(long wallNanos, boolean interrupted) {
        totals[0] = wallNanos;
        totals[3] = interrupted ? 1 : 0;
        totals[4] = roles.length;
        Collection<String> labels = latest.getRawSecondaryResults().keys();
        double[] reply = Arrays.copyOf(totals, totals.length + 2 * labels.size());
        int at = totals.length;
        for (String label : labels) {
            Collection<Result> threads = latest.getRawSecondaryResults().get(label);
            reply[at++] = threads.size();
            reply[at++] = members.contains(label) ? scoreAsRate(threads) : isRate(threads) ? rate(threads) : sum(threads);
        }
        return reply;
    }

    /** The kind and the name of each secondary result, one to a line. */
    String labels() {
        StringBuilder lines = new StringBuilder();
        for (String label : latest.getRawSecondaryResults().keys()) {
            boolean isRate = isRate(latest.getRawSecondaryResults().get(label));
            lines.append(members.contains(label) ? "member" : isRate ? "operations" : "events");
            lines.append('\t').append(label).append('\n');
        }
        return lines.toString();
    }

    /**
     * The rate that gives JMH's score for some threads. JMH takes the mean of the threads' average times.
     * In a short turn, one starved thread would decide that mean, so there the threads' rates are added.
     */
    private double scoreAsRate(Collection<Result> threads) {
        if (declared && (params.getMode() == Mode.AverageTime || params.getMode() == Mode.SingleShotTime)) {
            return threads.size() / (sum(threads) / threads.size() * params.getTimeUnit().toNanos(1));
        }
        return rate(threads) / batch;
    }

    /** Operations a nanosecond, summed over threads. */
    private double rate(Collection<Result> threads) {
        double sum = 0;
        for (Result thread : threads) {
            sum += params.getMode() == Mode.Throughput ? thread.getScore() : 1 / thread.getScore();
        }
        return sum / params.getTimeUnit().toNanos(1);
    }

    private static boolean isRate(Collection<Result> threads) {
        Result any = threads.iterator().next();
        return any instanceof ThroughputResult || any instanceof AverageTimeResult;
    }

    private static double sum(Collection<Result> threads) {
        double sum = 0;
        for (Result thread : threads) {
            sum += thread.getScore();
        }
        return sum;
    }
}
