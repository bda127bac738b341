package org.example.mix.bench;

import org.example.mix.Release;
import org.openjdk.jmh.annotations.*;

/** Each benchmark fails unless it is run as its project ships it. */
public class Shipped {
    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalStateException();
        }
    }

    @Benchmark
    public void versioned() {
        require(Release.isVersioned());
    }

    @Benchmark
    @Fork(jvmArgsAppend = "-javaagent:agent/out/agent.jar=fork")
    public void agents() {
        require(System.getProperty("agent.fork") != null && System.getProperty("agent.build") != null);
    }

    @Benchmark
    public void variable() {
        require("two\nlines".equals(System.getenv("MIX_TEXT")));
    }
}
