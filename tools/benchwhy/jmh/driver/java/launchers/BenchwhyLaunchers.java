package org.openjdk.jmh.runner;

import java.io.File;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Optional;

/**
 * Asks a project's launchers for the options that they would give JMH. launchers.py is the other end.
 *
 * <p>The arguments are a file, which gets a line of JSON for each answer, and the classes that build options. A
 * benchmark's own method that returns options is called as it is, since JMH runs that class anyway. A main method or a
 * test is called behind a {@link Guard}.
 */
public final class BenchwhyLaunchers {
    private static final long SECONDS_PER_LAUNCHER = 20;
    private static final OutputFormat SILENT = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);

    private BenchwhyLaunchers() {
    }

    public static void main(String[] args) throws Exception {
        List<String> launchers = Arrays.asList(args).subList(1, args.length);
        Set<String> answered = new TreeSet<>();
        Set<String> benchmarkClasses = new TreeSet<>();
        BenchwhyCatalog.ownList().getAll(SILENT, Collections.emptyList())
                .forEach(entry -> benchmarkClasses.add(entry.getUserClassQName()));
        for (String name : benchmarkClasses) {
            answered.addAll(ask(args[0], () -> askBenchmark(name)));
        }
        for (String name : launchers) {
            if (!answered.contains(name)) {
                ask(args[0], () -> askProgram(name));
            }
        }
        Runtime.getRuntime().halt(0);
    }

    /** Records what a question finds, unless it fails or takes too long. Returns the classes that have answered. */
    private static List<String> ask(String file, Callable<List<String>> question) throws Exception {
        List<Options> asked = new CopyOnWriteArrayList<>();
        Runner.ASKED.set(asked);
        FutureTask<List<String>> task = new FutureTask<>(question);
        new Thread(task).start();
        List<String> classes;
        try {
            classes = task.get(SECONDS_PER_LAUNCHER, TimeUnit.SECONDS);
        } catch (Exception notAnswered) {
            return Collections.emptyList();
        }
        for (Options options : asked) {
            byte[] line = (BenchwhyCatalog.json(describe(classes, options)) + "\n").getBytes(StandardCharsets.US_ASCII);
            Files.write(Paths.get(file), line, StandardOpenOption.APPEND);
        }
        return asked.isEmpty() ? Collections.emptyList() : classes;
    }

    /** Calls a benchmark's method that returns options. Returns its class, and then the superclasses. */
    private static List<String> askBenchmark(String name) throws Exception {
        Class<?> benchmark = Class.forName(name, false, ClassLoader.getSystemClassLoader());
        List<String> lineage = new ArrayList<>();
        Method getter = null;
        for (Class<?> type = benchmark; type != Object.class; type = type.getSuperclass()) {
            lineage.add(type.getName());
            for (Method method : type.getDeclaredMethods()) {
                Class<?> result = method.getReturnType();
                boolean givesOptions = Options.class.isAssignableFrom(result)
                        || ChainedOptionsBuilder.class.isAssignableFrom(result);
                if (getter == null && givesOptions && method.getParameterCount() == 0) {
                    getter = method;
                }
            }
        }
        if (getter != null) {
            Object result = call(benchmark, getter);
            Options options = result instanceof Options ? (Options) result : ((ChainedOptionsBuilder) result).build();
            new Runner(options).run();
        }
        return lineage;
    }

    /** Calls a class's main method, or else its tests. A failure after JMH was started takes nothing back. */
    private static List<String> askProgram(String name) throws Exception {
        Class<?> launcher = Class.forName(name, false, new Guard());
        List<Method> mains = new ArrayList<>();
        List<Method> tests = new ArrayList<>();
        for (Method method : launcher.getDeclaredMethods()) {
            if (method.getName().equals("main") && Modifier.isStatic(method.getModifiers())) {
                mains.add(method);
            }
            for (Annotation annotation : method.getAnnotations()) {
                if (annotation.annotationType().getSimpleName().equals("Test")) {
                    tests.add(method);
                }
            }
        }
        for (Method method : mains.isEmpty() ? tests : mains) {
            try {
                call(launcher, method);
            } catch (ReflectiveOperationException failure) {
                if (Runner.ASKED.get().isEmpty()) {
                    throw failure;
                }
            }
        }
        return Collections.singletonList(name);
    }

    private static Object call(Class<?> type, Method method) throws ReflectiveOperationException {
        Object target = null;
        if (!Modifier.isStatic(method.getModifiers())) {
            java.lang.reflect.Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            target = constructor.newInstance();
        }
        method.setAccessible(true);
        return method.getParameterCount() == 0 ? method.invoke(target) : method.invoke(target, (Object) new String[0]);
    }

    private static Map<String, Object> describe(List<String> classes, Options options) {
        List<String> includes = options.getIncludes().isEmpty() ? Collections.singletonList(".*") : options.getIncludes();
        Set<String> benchmarks = new TreeSet<>();
        Set<String> params = new TreeSet<>();
        for (BenchmarkListEntry entry : BenchwhyCatalog.ownList().find(SILENT, includes, options.getExcludes())) {
            benchmarks.add(entry.getUsername());
            params.addAll(entry.getParams().orElse(Collections.emptyMap()).keySet());
        }
        Map<String, Object> values = new LinkedHashMap<>();
        params.stream().filter(name -> options.getParameter(name).hasValue())
                .forEach(name -> values.put(name, options.getParameter(name)));
        Map<String, Object> flags = new LinkedHashMap<>();
        put(flags, "jvmArgsPrepend", options.getJvmArgsPrepend());
        put(flags, "jvmArgs", options.getJvmArgs());
        put(flags, "jvmArgsAppend", options.getJvmArgsAppend());
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("classes", classes);
        answer.put("benchmarks", benchmarks);
        answer.put("flags", flags);
        answer.put("params", values);
        answer.put("options", words(options));
        return answer;
    }

    private static void put(Map<String, Object> flags, String kind, Optional<Collection<String>> value) {
        if (value.hasValue()) {
            flags.put(kind, value.get());
        }
    }

    /** Returns the other options as JMH's command line has them. */
    private static List<String> words(Options options) {
        Map<String, Optional<?>> given = new LinkedHashMap<>();
        given.put("-t", options.getThreads());
        given.put("-wi", options.getWarmupIterations());
        given.put("-w", options.getWarmupTime());
        given.put("-wbs", options.getWarmupBatchSize());
        given.put("-i", options.getMeasurementIterations());
        given.put("-r", options.getMeasurementTime());
        given.put("-bs", options.getMeasurementBatchSize());
        given.put("-opi", options.getOperationsPerInvocation());
        given.put("-gc", options.shouldDoGC());
        List<String> words = new ArrayList<>();
        given.forEach((option, value) -> {
            if (value.hasValue()) {
                Object each = value.get();
                words.add(option);
                words.add(each instanceof TimeValue ? ((TimeValue) each).convertTo(TimeUnit.MILLISECONDS) + "ms" : "" + each);
            }
        });
        for (Mode mode : new TreeSet<>(options.getBenchModes())) {
            words.addAll(Arrays.asList("-bm", mode.shortLabel()));
        }
        return words;
    }

    /**
     * Loads the project's classes, and refuses them the JDK's means of reaching files, processes and the network. It
     * keeps a launcher from doing harm by accident, and is no defence against one that tries to.
     */
    private static final class Guard extends URLClassLoader {
        private static final Pattern REFUSED = Pattern.compile(
                "java\\.(io\\.(File\\w*|RandomAccessFile|PrintWriter)|lang\\.(Runtime|Process\\w*|reflect\\.Method)"
                        + "|(net|nio\\.(file|channels)|sql|rmi|awt|util\\.(logging|prefs))\\..*)|(javax|sun|com\\.sun)\\..*");

        Guard() throws Exception {
            super(new URL[0], ClassLoader.getSystemClassLoader());
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
                addURL(new File(entry).toURI().toURL());
            }
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (REFUSED.matcher(name).matches()) {
                throw new ClassNotFoundException(name);
            }
            Class<?> loaded = findLoadedClass(name);
            boolean isShared = name.startsWith("org.openjdk.jmh.") || findResource(name.replace('.', '/') + ".class") == null;
            return loaded != null ? loaded : isShared ? super.loadClass(name, resolve) : findClass(name);
        }
    }
}
