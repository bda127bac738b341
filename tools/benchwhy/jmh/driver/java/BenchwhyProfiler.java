package org.openjdk.jmh.runner;

import java.io.IOException;

/**
 * Commands async-profiler inside the fork, whatever the version of JMH.
 *
 * <p>The library binds its native methods to the class that loads it.
 */
final class BenchwhyProfiler {
    private static BenchwhyProfiler loaded;

    private BenchwhyProfiler() {
    }

    static String execute(String library, String command) throws IOException {
        if (loaded == null) {
            System.load(library);
            loaded = new BenchwhyProfiler();
        }
        return loaded.execute0(command);
    }

    private native String execute0(String command) throws IOException;
}
