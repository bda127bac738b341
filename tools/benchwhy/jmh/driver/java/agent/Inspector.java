package dev.benchwhy.fork;

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reports all that a benchmark's next call can depend on: its state, other threads, and what is not on the heap. */
public final class Inspector {
    private static Instrumentation instrumentation;
    private static Set<Thread> threadsAtStart;

    private Inspector() {
    }

    static void install(Instrumentation given) {
        instrumentation = given;
        threadsAtStart = new HashSet<>(Thread.getAllStackTraces().keySet());
    }

    /** Returns the lines that replies.py reads. {@code stubs} holds JMH's generated objects, or else its workers do. */
    public static String report(Object stubs) throws ReflectiveOperationException {
        List<String> lines = Uses.drain();
        List<Object> roots = new ArrayList<>(Arrays.asList(stubs, System.getProperties()));
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().contains("-jmh-worker-")) {
                roots.add(thread);
            } else if (!threadsAtStart.contains(thread) && !isOfJvm(thread)) {
                lines.add("thread\t" + thread.getClass().getName());
            }
        }
        Snapshot snapshot = new Snapshot(new Fields(instrumentation));
        if (snapshot.take(programClasses(), roots)) {
            lines.add("bytes\t" + snapshot.bytes());
            for (Map.Entry<String, long[]> owner : snapshot.checksums().entrySet()) {
                lines.add("state\t" + owner.getKey() + '\t' + owner.getValue()[0]);
            }
        }
        return String.join("\n", lines);
    }

    private static boolean isOfJvm(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return group == null || group.getParent() == null || thread.getName().equals("Common-Cleaner");
    }

    private static List<Class<?>> programClasses() {
        List<Class<?>> classes = new ArrayList<>();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (!type.isArray() && Agent.isOfProgram(type.getClassLoader(), type.getName())) {
                classes.add(type);
            }
        }
        classes.sort(Comparator.comparing(Class::getName));
        return classes;
    }
}
