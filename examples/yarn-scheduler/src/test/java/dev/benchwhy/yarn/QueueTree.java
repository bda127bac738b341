package dev.benchwhy.yarn;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A scheduler's configuration with ten queues under each parent. Levels take percentages and weights in turn. */
final class QueueTree {
    private static final String PREFIX = "yarn.scheduler.capacity.";
    private static final int CHILDREN = 10;

    final Configuration configuration = new YarnConfiguration();
    /** How many queues there are below the root. */
    int size;

    QueueTree(int requested) {
        List<String> parents = new ArrayList<>();
        parents.add("root");
        for (int next = 0; size < requested; next++) {
            String parent = parents.get(next);
            boolean weights = parent.split("\\.").length % 2 == 0;
            List<String> names = new ArrayList<>();
            for (int child = 0; child < CHILDREN; child++) {
                String name = "q" + size++;
                names.add(name);
                parents.add(parent + "." + name);
                configuration.set(PREFIX + parent + "." + name + ".capacity", weights ? (1 + child % 3) + "w" : "10");
            }
            configuration.set(PREFIX + parent + ".queues", String.join(",", names));
        }
    }

    /** Returns a copy in which one per cent of the cluster has moved from one top queue to another. */
    Configuration withCapacityMoved() {
        Configuration proposal = new Configuration(configuration);
        proposal.set(PREFIX + "root.q0.capacity", "9");
        proposal.set(PREFIX + "root.q1.capacity", "11");
        return proposal;
    }
}
