package org.openjdk.jmh.runner;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.options.Options;

/** Takes the place of JMH's Runner while launchers are asked. It records their options, and runs nothing. */
public class Runner {
    static final InheritableThreadLocal<List<Options>> ASKED = new InheritableThreadLocal<>();

    private final Options options;

    public Runner(Options options) {
        this.options = options;
    }

    public Runner(Options options, OutputFormat format) {
        this(options);
    }

    public Collection<RunResult> run() throws RunnerException {
        ASKED.get().add(options);
        return new ArrayList<>();
    }

    public RunResult runSingle() throws RunnerException {
        run();
        return null;
    }
}
