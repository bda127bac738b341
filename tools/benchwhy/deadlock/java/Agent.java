package dev.benchwhy.locks;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.util.jar.JarFile;

/** The entry of {@code -javaagent:benchwhy-agent.jar[=FILE]}. Each finding is added to FILE as a line of JSON. */
public final class Agent {
    private Agent() {
    }

    public static void premain(String file, Instrumentation instrumentation) throws Exception {
        String enabled = System.getenv("DEADLOCK_DETECTION_ENABLED");
        // A second copy of the agent finds the first one's classes, and would count every lock twice.
        if (enabled != null && !enabled.isEmpty() && !isSet("DEADLOCK_DETECTION_ENABLED")
                || System.setProperty("benchwhy.agent", "attached") != null) {
            return;
        }
        // The JDK's own locks call the tracker, so it must come from the loader that every class can see.
        File jar = new File(Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (JarFile classes = new JarFile(jar)) {
            instrumentation.appendToBootstrapClassLoaderSearch(classes);
        }
        Tracker.start(file, !isSet("DEADLOCK_DISABLE_LOCK_ORDER"), isSet("DEADLOCK_EXIT"));
        Weaver.start(instrumentation);
    }

    /** The spellings of Go's ParseBool, by which YuniKorn reads the same variables. */
    private static boolean isSet(String name) {
        String value = System.getenv(name);
        return value != null && value.trim().matches("(?i)1|t|true");
    }
}
