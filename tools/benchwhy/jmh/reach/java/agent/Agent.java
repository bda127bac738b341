package dev.benchwhy.trace;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Set;

/**
 * The entry of {@code -javaagent:JAR=FILE}. The trace is written to FILE as the JVM exits.
 *
 * <p>If FILE exists already, it lists the only classes that get probes, so that all other code runs at full speed.
 */
public final class Agent extends Thread implements ClassFileTransformer {
    private static final String[] UNTRACED = {
        "org/openjdk/jmh/runner/", "org/openjdk/jmh/infra/", "org/openjdk/jmh/results/", "org/openjdk/jmh/util/",
        "org/openjdk/jmh/annotations/", "org/openjdk/jmh/profile/", "joptsimple/", "sun/reflect/", "jdk/", "com/sun/proxy/",
    };
    private final ClassLoader platform = ClassLoader.getSystemClassLoader().getParent();
    private final String file;
    private final Set<String> watched;

    private Agent(String file) throws IOException {
        this.file = file;
        watched = new File(file).exists() ? new HashSet<>(Files.readAllLines(Paths.get(file))) : null;
    }

    public static void premain(String file, Instrumentation instrumentation) throws Exception {
        Agent agent = new Agent(file);
        JdkHooks.install(instrumentation);
        // As a transformer that can retransform, it sees a class after the benchmark's own agents have changed it.
        instrumentation.addTransformer(agent, true);
        for (Class<?> early : instrumentation.getAllLoadedClasses()) {
            if (!early.isArray() && agent.isTraced(early.getClassLoader(), early.getName().replace('.', '/'))) {
                Probes.record(early, "unwoven");
            }
        }
        Runtime.getRuntime().addShutdownHook(agent);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (!isTraced(loader, name)) {
            return null;
        }
        Probes.record(name, "loaded");
        if (watched != null && !watched.contains(name) && !name.endsWith(Weaver.STUB_CLASS)) {
            return null;
        }
        try {
            return Weaver.weave(bytes);
        } catch (RuntimeException | LinkageError unwoven) { // A method may have no room for its probe.
            Probes.record(name, "unwoven");
            return null;
        }
    }

    private boolean isTraced(ClassLoader loader, String name) {
        if (loader == null || loader == platform || name == null || name.startsWith("$Proxy", name.lastIndexOf('/') + 1)) {
            return false;
        }
        for (String prefix : UNTRACED) {
            if (name.startsWith(prefix)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void run() {
        try {
            Probes.write(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
