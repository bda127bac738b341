package dev.benchwhy.fork;

import java.lang.instrument.Instrumentation;

/** The entry of {@code -javaagent:JAR=TASK,...}. A task is {@code inspect}, {@code split} or {@code seed=NUMBER}. */
public final class Agent {
    private static final String SEED = "seed=";
    /** JMH, benchwhy and what the JDK generates. JMH's samples are benchmarks like any other. */
    private static final String[] TOOLS = {
        "org.openjdk.jmh.runner.", "org.openjdk.jmh.infra.", "org.openjdk.jmh.results.", "org.openjdk.jmh.util.",
        "org.openjdk.jmh.annotations.", "org.openjdk.jmh.profile.", "joptsimple.", "dev.benchwhy.fork.",
        "dev.benchwhy.asm9.", "sun.reflect.", "jdk.", "com.sun.proxy.",
    };
    private static final ClassLoader PLATFORM = ClassLoader.getSystemClassLoader().getParent();

    private Agent() {
    }

    public static void premain(String tasks, Instrumentation instrumentation) throws Exception {
        for (String task : tasks.split(",")) {
            if (task.equals("inspect")) {
                Uses.install(instrumentation);
                Inspector.install(instrumentation);
            } else if (task.equals("split")) {
                Fixtures.install(instrumentation);
            } else {
                Seeds.install(instrumentation, Long.parseLong(task.substring(SEED.length())));
            }
        }
    }

    static boolean isOfJdk(ClassLoader loader) {
        return loader == null || loader == PLATFORM;
    }

    /** Whether a class is the project's or one of its libraries'. */
    static boolean isOfProgram(ClassLoader loader, String name) {
        for (String prefix : TOOLS) {
            if (name.startsWith(prefix)) {
                return false;
            }
        }
        return !isOfJdk(loader);
    }

    /** Whether a class is the one in which JMH has generated a benchmark's loops. */
    static boolean isStub(String name) {
        return name.endsWith("_jmhTest");
    }
}
