package org.openjdk.jmh.runner;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Group;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Optional;
import org.openjdk.jmh.util.Version;

/**
 * Asks the project's own JMH for its benchmarks and for the flags that it would give a fork.
 * Writes catalog.json (see catalog.py) and the compiler hints into the folder given.
 */
public final class BenchwhyCatalog {
    private static final String HINTS_FLAG = "-XX:CompileCommandFile=";

    private BenchwhyCatalog() {
    }

    public static void main(String[] args) throws Exception {
        OutputFormat silent = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);
        List<Object> benchmarks = new ArrayList<>();
        for (BenchmarkListEntry entry : ownList().getAll(silent, Collections.emptyList())) {
            benchmarks.add(describe(entry));
        }
        List<String> flags = new ArrayList<>();
        CompilerHints.addCompilerHints(flags);
        for (String hints : CompilerHints.getCompileCommandFiles(flags)) {
            Files.copy(Paths.get(hints), Paths.get(args[0], "hints"), StandardCopyOption.REPLACE_EXISTING);
            flags.remove(HINTS_FLAG + hints);
        }
        Map<String, Object> catalog = new LinkedHashMap<>();
        catalog.put("banner", Version.getVersion());
        catalog.put("flags", flags);
        catalog.put("benchmarks", benchmarks);
        catalog.put("defaults", defaults());
        Files.write(Paths.get(args[0], "catalog.json"), json(catalog).getBytes(StandardCharsets.US_ASCII));
    }

    /** The module's own benchmarks, which host.py has put on the class path. */
    static BenchmarkList ownList() {
        return BenchmarkList.fromResource("/benchwhy.benchmarks");
    }

    private static Map<String, Object> defaults() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("warmup_count", Defaults.WARMUP_ITERATIONS);
        fields.put("warmup_seconds", Defaults.WARMUP_TIME);
        fields.put("measure_count", Defaults.MEASUREMENT_ITERATIONS);
        fields.put("measure_seconds", Defaults.MEASUREMENT_TIME);
        fields.put("warmup_shots", Defaults.WARMUP_ITERATIONS_SINGLESHOT);
        fields.put("measure_shots", Defaults.MEASUREMENT_ITERATIONS_SINGLESHOT);
        return fields;
    }

    private static Map<String, Object> describe(BenchmarkListEntry entry) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", entry.getUsername());
        fields.put("mode", entry.getMode().shortLabel());
        fields.put("params", entry.getParams());
        fields.put("warmup_count", entry.getWarmupIterations());
        fields.put("warmup_seconds", entry.getWarmupTime());
        fields.put("measure_count", entry.getMeasurementIterations());
        fields.put("measure_seconds", entry.getMeasurementTime());
        fields.put("jvm", entry.getJvm());
        fields.put("prepend", entry.getJvmArgsPrepend());
        fields.put("flags", entry.getJvmArgs());
        fields.put("append", entry.getJvmArgsAppend());
        fields.put("several_threads", entry.getThreads().orElse(1) != 1 || Arrays.stream(entry.getThreadGroups()).sum() > 1);
        Set<Class<?>> classes = classesOf(entry);
        // A benchmark's declared iterations are right whatever fixtures it has.
        fields.put("iteration_fixture", classes.isEmpty() || hasFixture(classes, Level.Iteration));
        fields.put("invocation_fixture", classes.isEmpty() || hasFixture(classes, Level.Invocation));
        fields.put("sees_iterations", classes.isEmpty() || classes.stream().anyMatch(BenchwhyCatalog::seesIterations));
        fields.put("classes", classes.stream().map(Class::getName).sorted().toArray());
        return fields;
    }

    /** The benchmark's class, the states that it takes, and their superclasses; none if they cannot be read. */
    private static Set<Class<?>> classesOf(BenchmarkListEntry entry) {
        String name = entry.getUsername().substring(entry.getUserClassQName().length() + 1);
        try {
            Class<?> type = load(entry.getUserClassQName());
            Set<Class<?>> found = new HashSet<>();
            addWithStates(type, found);
            for (Method method : declaredAnywhere(type)) {
                Group group = method.getAnnotation(Group.class);
                if (method.isAnnotationPresent(Benchmark.class)
                        && name.equals(group == null ? method.getName() : group.value())) {
                    addStatesOf(method, found);
                }
            }
            return found;
        } catch (UnsupportedClassVersionError tooNew) {
            // With --enable-preview among its flags, the fork can still load it.
            if (!tooNew.getMessage().contains("--enable-preview")) {
                throw tooNew;
            }
        } catch (ClassNotFoundException | LinkageError unreadable) {
            // The fork reports the error, if this benchmark is selected.
        }
        return Collections.emptySet();
    }

    private static void addWithStates(Class<?> type, Set<Class<?>> found) {
        if (type != null && type != Object.class && found.add(type)) {
            addWithStates(type.getSuperclass(), found);
            for (Method method : type.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Setup.class) || method.isAnnotationPresent(TearDown.class)) {
                    addStatesOf(method, found);
                }
            }
        }
    }

    private static void addStatesOf(Method method, Set<Class<?>> found) {
        for (Class<?> type : method.getParameterTypes()) {
            // JMH's own Blackhole and BenchmarkParams were states in some versions.
            if (type.isAnnotationPresent(State.class) && !type.getName().startsWith("org.openjdk.jmh.infra.")) {
                addWithStates(type, found);
            }
        }
    }

    private static boolean hasFixture(Set<Class<?>> classes, Level level) {
        return classes.stream().flatMap(type -> Arrays.stream(type.getDeclaredMethods())).anyMatch(method -> {
            Setup setup = method.getAnnotation(Setup.class);
            TearDown tearDown = method.getAnnotation(TearDown.class);
            return setup != null && setup.value() == level || tearDown != null && tearDown.value() == level;
        });
    }

    /** Whether a class has counters that JMH reads after each iteration, or a method that JMH tells about iterations. */
    private static boolean seesIterations(Class<?> type) {
        List<Class<?>> told = Arrays.asList(BenchmarkParams.class, IterationParams.class, Control.class);
        return type.isAnnotationPresent(AuxCounters.class) || Arrays.stream(type.getDeclaredMethods())
                .anyMatch(method -> !Collections.disjoint(Arrays.asList(method.getParameterTypes()), told));
    }

    /** JMH honours the annotation of a method even where a subclass overrides it without one. */
    private static List<Method> declaredAnywhere(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> above = type; above != null; above = above.getSuperclass()) {
            methods.addAll(Arrays.asList(above.getDeclaredMethods()));
        }
        return methods;
    }

    /** JMH writes a nested class with dots, so each dot from the right may stand for a dollar sign. */
    private static Class<?> load(String name) throws ClassNotFoundException {
        try {
            return Class.forName(name, false, BenchwhyCatalog.class.getClassLoader());
        } catch (ClassNotFoundException missing) {
            int dot = name.lastIndexOf('.');
            if (dot < 0) {
                throw missing;
            }
            return load(name.substring(0, dot) + '$' + name.substring(dot + 1));
        }
    }

    static String json(Object value) {
        if (value instanceof Optional) {
            return ((Optional<?>) value).hasValue() ? json(((Optional<?>) value).get()) : "null";
        } else if (value instanceof TimeValue) {
            return json(((TimeValue) value).convertTo(TimeUnit.NANOSECONDS) / 1e9);
        } else if (value instanceof Object[]) {
            return json(Arrays.asList((Object[]) value));
        } else if (value instanceof Collection) {
            return ((Collection<?>) value).stream().map(BenchwhyCatalog::json).collect(Collectors.joining(",", "[", "]"));
        } else if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream()
                    .map(entry -> json(entry.getKey()) + ":" + json(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof String) {
            return ((String) value).chars()
                    .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\' ? String.format("\\u%04x", c) : "" + (char) c)
                    .collect(Collectors.joining("", "\"", "\""));
        }
        return String.valueOf(value);
    }
}
