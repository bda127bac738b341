package dev.benchwhy.yarn;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfigValidator;
import org.junit.Test;

/** Times what an administrator waits for. It runs only with -Dbench=true. */
public class SchedulerBenchmarkTest {
    private final int requested = Integer.getInteger("bench.queues", 10);
    private final int warmups = Integer.getInteger("bench.warmups", 2);
    private final int iterations = Integer.getInteger("bench.iterations", 5);
    private QueueTree tree;

    private interface Operation {
        void run() throws Exception;
    }

    @Test
    public void loadRefreshAndValidate() throws Exception {
        assumeTrue(Boolean.getBoolean("bench"));
        DefaultMetricsSystem.setMiniClusterMode(true);
        tree = new QueueTree(requested);
        Configuration proposal = tree.withCapacityMoved();

        List<CapacityScheduler> loaded = new ArrayList<>();
        time("scheduler-load", () -> forget(loaded), () -> loaded.add(load()));
        CapacityScheduler running = loaded.get(0);
        assertEquals(tree.size + 1, running.getCapacitySchedulerQueueManager().getQueues().size());

        time("refresh", () -> {}, () -> running.reinitialize(tree.configuration, running.getRMContext()));
        time("validate", () -> {}, () -> assertTrue(CapacitySchedulerConfigValidator.validateCSConfiguration(
                tree.configuration, proposal, running.getRMContext())));
        forget(loaded);
    }

    private CapacityScheduler load() {
        RMNodeLabelsManager labels = new RMNodeLabelsManager();
        labels.init(tree.configuration);
        CapacityScheduler scheduler = new CapacityScheduler();
        RMContextImpl context = new RMContextImpl(new AsyncDispatcher(), null, null, null, null, null, null, null, null);
        context.setYarnConfiguration(tree.configuration);
        context.setConfigurationProvider(new LocalConfigurationProvider());
        context.setNodeLabelManager(labels);
        context.setScheduler(scheduler);
        scheduler.setConf(tree.configuration);
        scheduler.setRMContext(context);
        scheduler.init(tree.configuration);
        return scheduler;
    }

    /** A queue's metrics outlive its scheduler, and the next load would find them ready. */
    private static void forget(List<CapacityScheduler> schedulers) {
        schedulers.forEach(CapacityScheduler::stop);
        schedulers.clear();
        QueueMetrics.clearQueueMetrics();
        DefaultMetricsSystem.shutdown();
    }

    private void time(String name, Operation before, Operation timed) throws Exception {
        double[] millis = new double[iterations];
        List<String> printed = new ArrayList<>();
        for (int at = -warmups; at < iterations; at++) {
            before.run();
            long start = System.nanoTime();
            timed.run();
            if (at >= 0) {
                millis[at] = (System.nanoTime() - start) / 1e6;
                printed.add(String.format(Locale.ROOT, "%.1f", millis[at]));
            }
        }
        Arrays.sort(millis);
        System.out.printf(Locale.ROOT, "BENCH fork=%s requested=%d queues=%d op=%s warmups=%d n=%d median_ms=%.1f all_ms=%s%n",
                System.getProperty("bench.fork", "1"), requested, tree.size, name, warmups, iterations,
                millis[(iterations - 1) / 2], String.join(",", printed));
    }
}
