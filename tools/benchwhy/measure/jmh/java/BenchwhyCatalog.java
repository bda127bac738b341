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

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Group;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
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
        for (BenchmarkListEntry entry : BenchmarkList.defaultList().getAll(silent, Collections.emptyList())) {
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
        Files.write(Paths.get(args[0], "catalog.json"), json(catalog).getBytes(StandardCharsets.US_ASCII));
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
        fields.put("iteration_fixture", hasIterationFixture(entry));
        return fields;
    }

    private static boolean hasIterationFixture(BenchmarkListEntry entry) {
        String name = entry.getUsername().substring(entry.getUserClassQName().length() + 1);
        try {
            Class<?> type = load(entry.getUserClassQName());
            Set<Class<?>> seen = new HashSet<>();
            boolean found = hasIterationFixture(type, seen);
            for (Method method : declaredAnywhere(type)) {
                Group group = method.getAnnotation(Group.class);
                if (method.isAnnotationPresent(Benchmark.class)
                        && name.equals(group == null ? method.getName() : group.value())) {
                    found |= takesIterationFixture(method, seen);
                }
            }
            return found;
        } catch (ClassNotFoundException | LinkageError unreadable) {
            // The benchmark's own iterations are right whether or not it has such a fixture.
            return true;
        }
    }

    private static boolean hasIterationFixture(Class<?> state, Set<Class<?>> seen) {
        if (!seen.add(state)) {
            return false;
        }
        for (Method method : declaredAnywhere(state)) {
            Setup setup = method.getAnnotation(Setup.class);
            TearDown tearDown = method.getAnnotation(TearDown.class);
            if (setup != null && setup.value() == Level.Iteration
                    || tearDown != null && tearDown.value() == Level.Iteration
                    || (setup != null || tearDown != null) && takesIterationFixture(method, seen)) {
                return true;
            }
        }
        return false;
    }

    private static boolean takesIterationFixture(Method method, Set<Class<?>> seen) {
        return Arrays.stream(method.getParameterTypes())
                .anyMatch(type -> type.isAnnotationPresent(State.class) && hasIterationFixture(type, seen));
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

    private static String json(Object value) {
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
