package shaded;

import java.io.File;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.*;
import java.util.Scanner;
import java.util.jar.JarFile;
import org.openjdk.jmh.annotations.*;

/** Benchmarks that run from one jar, and find what they need in it without asking a class loader for it by name. */
public class InJar {
    static final String WORDS = "WORDS.md";

    static File jar() throws Exception {
        return new File(InJar.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    static String line(InputStream stream) {
        try (Scanner lines = new Scanner(stream)) { return lines.nextLine(); }
    }

    @State(Scope.Benchmark)
    public static class Included {
        String rule;
        @Setup public void load() throws Exception {
            URL first = InJar.class.getResource("/rules/first.rule");
            rule = line(new URL(first, line(first.openStream())).openStream());
        }
        @Benchmark public int run() { return rule.length(); }
    }

    @State(Scope.Benchmark)
    public static class Versioned {
        String depth = line(InJar.class.getResourceAsStream("/depth.cfg"));
        @Benchmark public int run() { return depth.length(); }
    }

    @State(Scope.Benchmark)
    public static class Listed {
        int count;
        @Setup public void scan() throws Exception { try (JarFile jar = new JarFile(jar())) { count = (int) jar.stream().count(); } }
        @Benchmark public int run() { return count; }
    }

    @State(Scope.Benchmark)
    public static class Mounted {
        long count;
        @Setup public void mount() throws Exception {
            try (FileSystem files = FileSystems.newFileSystem(jar().toPath(), (ClassLoader) null)) { count = Files.size(files.getPath("rules", "first.rule")); }
        }
        @Benchmark public long run() { return count; }
    }

    /** It takes another kernel while it is traced, and so stands for any way to reach code that no trace shows. */
    @State(Scope.Benchmark)
    public static class Hidden {
        Runnable kernel;
        @Setup public void choose() {
            boolean isTraced = ClassLoader.getSystemResource("dev/benchwhy/trace/Probes.class") != null;
            kernel = isTraced ? new Kernels.Portable() : new Kernels.Tuned();
        }
        @Benchmark public void run() { kernel.run(); }
    }
}
