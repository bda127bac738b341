package dev.benchwhy.sample;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A scheduler's tasks, by id and by job. */
public final class TaskStore {
    private final Map<Long, String> jobOfTask = new HashMap<>();
    private final Map<String, NavigableSet<Long>> tasksOfJob = new HashMap<>();

    public void insert(long task, String job) {
        delete(task);
        jobOfTask.put(task, job);
        tasksOfJob.computeIfAbsent(job, unused -> new TreeSet<>()).add(task);
    }

    public void delete(long task) {
        String job = jobOfTask.remove(task);
        if (job == null) {
            return;
        }
        NavigableSet<Long> tasks = tasksOfJob.get(job);
        tasks.remove(task);
        if (tasks.isEmpty()) {
            tasksOfJob.remove(job);
        }
    }

    public int size() {
        return jobOfTask.size();
    }
}
