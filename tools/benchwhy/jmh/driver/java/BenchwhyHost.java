package org.openjdk.jmh.runner;

import java.io.FileOutputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Utils;

/**
 * The work of JMH's host JVM for one case: it resolves annotations, options and defaults into a fork's plan.
 *
 * <p>This is a JVM of its own, as in JMH. In the fork it would load regular expressions and formatters
 * before a cold single shot does, and Threads.MAX would count the processors that the fork's flags show.
 */
public final class BenchwhyHost {
    final Options options;
    final ActionPlan plan = new ActionPlan(ActionType.FORKED);
    private final String folder;

    /** Arguments, URL-encoded: a folder for the answers, benchmark, mode, NAME=VALUE..., "--", JMH's options. */
    BenchwhyHost(String[] encoded) throws Exception {
        String[] args = new String[encoded.length];
        for (int i = 0; i < args.length; i++) {
            args[i] = URLDecoder.decode(encoded[i], "UTF-8");
        }
        WorkloadParams workload = new WorkloadParams();
        int at = 3;
        for (; !args[at].equals("--"); at++) {
            int equals = args[at].indexOf('=');
            workload.put(args[at].substring(0, equals), args[at].substring(equals + 1), 0);
        }
        ChainedOptionsBuilder builder = new OptionsBuilder().jvm(Utils.getCurrentJvm()).shouldFailOnError(true);
        if (++at < args.length) {
            builder.parent(new CommandLineOptions(Arrays.copyOfRange(args, at, args.length)));
        }
        options = builder.build();
        plan.add(action(options, args[1], Mode.deepValueOf(args[2]), workload));
        folder = args[0];
    }

    public static void main(String[] encoded) throws Exception {
        BenchwhyHost host = new BenchwhyHost(encoded);
        try (ObjectOutputStream out = new ObjectOutputStream(new FileOutputStream(host.folder + "/plan"))) {
            out.writeObject(host.options);
            out.writeObject(host.plan);
        }
        String json = BenchwhyCatalog.json(describe(host.plan.getActions().get(0).getParams()));
        Files.write(Paths.get(host.folder, "params.json"), json.getBytes(StandardCharsets.US_ASCII));
        // Counting processors for Threads.MAX leaves a pool behind.
        System.exit(0);
    }

    private static Action action(Options options, String name, Mode mode, WorkloadParams workload) throws Exception {
        OutputFormat silent = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);
        BenchmarkListEntry entry = BenchwhyCatalog.ownList()
                .find(silent, Collections.singletonList("^" + Pattern.quote(name) + "$"), Collections.emptyList())
                .first();
        Method newAction = Runner.class.getDeclaredMethod("newAction", BenchmarkListEntry.class, ActionMode.class);
        newAction.setAccessible(true);
        return (Action) newAction.invoke(
                new Runner(options, silent), entry.cloneWith(mode).cloneWith(workload), ActionMode.WARMUP_MEASUREMENT);
    }

    /** The fields of BenchmarkParams in replies.py. */
    private static Map<String, Object> describe(BenchmarkParams params) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("threads", params.getThreads());
        fields.put("processors", Runtime.getRuntime().availableProcessors());
        fields.put("unit_nanos", params.getTimeUnit().toNanos(1));
        fields.put("timeout_seconds", params.getTimeout().convertTo(TimeUnit.SECONDS));
        fields.put("operations_a_call", (double) params.getOpsPerInvocation() / params.getWarmup().getBatchSize());
        fields.put("timer_nanos", params.getMode() == Mode.SampleTime ? timerNanos() : 0);
        return fields;
    }

    /** The time between two readings of the clock, which is part of each of JMH's samples. */
    private static double timerNanos() {
        int readings = 1000;
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 300; round++) {
            long start = System.nanoTime();
            for (int reading = 1; reading < readings; reading++) {
                System.nanoTime();
            }
            least = Math.min(least, System.nanoTime() - start);
        }
        return (double) least / readings;
    }
}
