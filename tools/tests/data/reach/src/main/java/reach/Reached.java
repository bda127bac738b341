package reach;

import java.io.File;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import org.apache.commons.lang3.StringUtils;
import org.openjdk.jmh.annotations.*;

/**
 * Changes that arrive by different reach. «This is in the base¦and this in the head».
 *
 * <p>The comment above each benchmark has the reach that it must get, and a part of the name of one cause.
 */
public class Reached {
    static final long RARELY = 50_000_000_000L;

    @State(Scope.Benchmark)
    public static class Counting {
        long calls;

        boolean isDue() { return ++calls % RARELY == 0; }
    }

    // runs Direct.work
    public static class Direct {
        static int work() { return Arrays.asList().size() + «1¦2»; }
        @Benchmark public int run() { return work(); }
    }

    // runs Thrower.work
    public static class Thrower {
        static void work() { if («true¦System.nanoTime() != 0») { throw new IllegalStateException(); } }
        @Benchmark public int run() { try { work(); return 0; } catch (IllegalStateException expected) { return 1; } }
    }

    // runs Initialiser.<clinit>
    public static class Initialiser {
        static int size = «1¦2»;
        @Benchmark public int run() { return size; }
    }

    // runs NewInitialiser
    public static class NewInitialiser {
        «¦static { System.setProperty("reach.slow", "yes"); }»
        @Benchmark public Object run() { return System.getProperty("reach.slow"); }
    }

    // runs Trial.fill
    @State(Scope.Benchmark)
    public static class Trial {
        int size;
        @Setup public void fill() { size = «1¦2»; }
        @Benchmark public int run() { return size; }
    }

    // runs Iteration.clear
    @State(Scope.Benchmark)
    public static class Iteration {
        int size;
        @TearDown(Level.Iteration) public void clear() { size = «1¦2»; }
        @Benchmark public int run() { return size; }
    }

    // runs Constructor.<init>
    @State(Scope.Thread)
    public static class Constructor {
        List<Integer> list = new «ArrayList¦LinkedList»<>();
        @Benchmark public int run() { return list.size(); }
    }

    // runs OtherThread.work
    public static class OtherThread {
        static int work() { return «1¦2»; }
        @Benchmark public int run() throws Exception {
            FutureTask<Integer> task = new FutureTask<>(OtherThread::work);
            new Thread(task).start();
            return task.get();
        }
    }

    // may-run LateTask.run
    @State(Scope.Benchmark)
    public static class LateTimer {
        static volatile int sink;
        static class LateTask extends TimerTask { public void run() { sink = «1¦2»; } }
        @Setup public void start() { new Timer(true).schedule(new LateTask(), 3_600_000); }
        @Benchmark public int run() { return sink; }
    }

    // may-run LateLambda.work
    @State(Scope.Benchmark)
    public static class LateLambda {
        static volatile int sink;
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
        static void work() { sink = «1¦2»; }
        @Setup public void start() { pool.schedule(() -> work(), 1, TimeUnit.HOURS); }
        @TearDown public void stop() { pool.shutdownNow(); }
        @Benchmark public int run() { return sink; }
    }

    // may-run Rare.compact
    public static class Rare {
        static int compact() { return «1¦2»; }
        @Benchmark public int run(Counting state) { return state.isDue() ? compact() : 0; }
    }

    // may-run Spill.size
    public static class RareClass {
        interface Store { int size(); }
        static class Spill implements Store { public int size() { return «1¦2»; } }
        static Store store = () -> 0;
        @Benchmark public int run(Counting state) { if (state.isDue()) { store = new Spill(); } return store.size(); }
    }

    // may-run Table.<clinit>
    public static class RareInitialiser {
        static class Table { static int size = «1¦2»; }
        @Benchmark public int run(Counting state) { return state.isDue() ? Table.size : 0; }
    }

    // may-run Key.equals
    public static class RareCallback {
        static class Key { @Override public boolean equals(Object other) { return «true¦other != null»; } }
        static final List<Object> KEYS = Arrays.asList(new Key(), new Key());
        @Benchmark public int run(Counting state) { return state.isDue() ? KEYS.lastIndexOf(KEYS.get(0)) : 0; }
    }

    // may-run Handler.recover
    public static class Handler {
        static int recover() { return «1¦2»; }
        @Benchmark public int run(Counting state) { try { return (int) (1 / ++state.calls); } catch (ArithmeticException error) { return recover(); } }
    }

    // runs Target.work
    public static class Reflection {
        public static class Target { public static int work() { return «1¦2»; } }
        @Benchmark public Object run() throws Exception { return Class.forName("reach.Reached$Reflection$Target").getMethod("work").invoke(null); }
    }

    // may-run Plugin.evict
    public static class RareReflection {
        public static class Plugin { public int evict() { return «1¦2»; } }
        @Benchmark public Object run(Counting state) throws Exception {
            if (!state.isDue()) { return null; }
            Class<?> type = Class.forName("reach.Reached$RareReflection$Plugin");
            return type.getMethod("evict").invoke(type.newInstance());
        }
    }

    // may-run CodecB
    public static class ComputedName {
        public static class CodecB { static int level = «1¦2»; }
        @Benchmark public Object run(Counting state) throws Exception {
            return state.isDue() ? Class.forName("reach.Reached$ComputedName$Codec" + (char) ('A' + state.calls % 3)) : null;
        }
    }

    // runs Accelerator
    public static class OptionalClass {
        «¦public static class Accelerator { }»
        @Benchmark public Object run() { try { return Class.forName("reach.Reached$OptionalClass$Accelerator"); } catch (ClassNotFoundException absent) { return null; } }
    }

    // runs Handle.work
    public static class Handle {
        static int work() { return «1¦2»; }
        @Benchmark public Object run() throws Throwable { return MethodHandles.lookup().findStatic(Handle.class, "work", MethodType.methodType(int.class)).invoke(); }
    }

    // may-run RareHandle.flush
    public static class RareHandle {
        static final MethodHandle FLUSH = find();
        static int flush() { return «1¦2»; }
        static MethodHandle find() {
            try { return MethodHandles.lookup().findStatic(RareHandle.class, "flush", MethodType.methodType(int.class)); }
            catch (ReflectiveOperationException absent) { throw new IllegalStateException(absent); }
        }
        @Benchmark public int run(Counting state) throws Throwable { return state.isDue() ? (int) FLUSH.invokeExact() : 0; }
    }

    // runs hints.txt
    public static class HintFile {
        @Benchmark @Fork(jvmArgs = "-XX:CompileCommandFile=hints.txt") public int run() { return 1; }
    }

    // runs Proxied.answer
    public static class Proxied {
        static Object answer() { return «1¦2»; }
        static final IntSupplier PROXY = (IntSupplier) Proxy.newProxyInstance(Proxied.class.getClassLoader(), new Class<?>[] {IntSupplier.class}, (a, b, c) -> answer());
        @Benchmark public int run() { return PROXY.getAsInt(); }
    }

    // may-run Bean.getExtra
    public static class Introspection {
        public static class Bean { public int getSize() { return 1; } «¦public int getExtra() { return 2; }» }
        @Benchmark public Object run() { return Bean.class.getDeclaredMethods(); }
    }

    public interface Service { int work(); }
    public interface Swapped { }
    public interface LateService { int work(); }
    public static class Provided implements Service { public int work() { return «1¦2»; } }
    public static class LateProvided implements LateService { public int work() { return «1¦2»; } }
    public static class Quick implements Swapped { }
    public static class Slow implements Swapped { }

    // runs Provided.work
    public static class Provider {
        @Benchmark public int run() { return ServiceLoader.load(Service.class).iterator().next().work(); }
    }

    // runs META-INF/services/reach.Reached$Swapped
    public static class OtherProvider {
        @Benchmark public Object run() { return ServiceLoader.load(Swapped.class).iterator().next(); }
    }

    // may-run LateProvided.work
    public static class RareProvider {
        @Benchmark public int run(Counting state) { return state.isDue() ? ServiceLoader.load(LateService.class).iterator().next().work() : 0; }
    }

    static int firstByte(String resource) throws Exception {
        try (InputStream stream = Reached.class.getResourceAsStream(resource)) { return stream.read(); }
    }

    // runs reach/words.txt
    public static class Resource {
        @Benchmark public int run() throws Exception { return firstByte("words.txt"); }
    }

    // may-run reach/late.txt
    public static class RareResource {
        @Benchmark public int run(Counting state) throws Exception { return state.isDue() ? firstByte("late.txt") : 0; }
    }

    // runs reach/tuning.properties
    public static class BuildProperty {
        @Benchmark public Object run() { return ResourceBundle.getBundle("reach.tuning").getString("depth"); }
    }

    // runs data/table.csv
    public static class DataFile {
        @Benchmark public Object run() throws Exception { return Files.readAllBytes(Paths.get("data", "table.csv")); }
    }

    // runs data/since.csv
    public static class EditedDate {
        @Benchmark public long run() { return new File("data/since.csv").length(); }
    }

    // may-run data/shards/part-7.csv
    public static class RareDataFile {
        @Benchmark public long run(Counting state) { return new File("data/shards/part-" + ++state.calls / RARELY + ".csv").length(); }
    }

    // may-run data/inputs/second.csv
    public static class NewDataFile {
        @Benchmark public Object run() { return new File("data/inputs").list(); }
    }

    // runs GUIDE.md
    public static class Document {
        @Benchmark public Object run() throws Exception { return Files.readAllBytes(Paths.get("GUIDE.md")); }
    }

    // runs Child.size
    public static class NewOverride {
        static class Parent { int size() { return 1; } }
        static class Child extends Parent { «¦@Override int size() { return 2; }» }
        static final Parent INSTANCE = new Child();
        @Benchmark public int run() { return INSTANCE.size(); }
    }

    // runs Child.size
    public static class RemovedOverride {
        static class Parent { int size() { return 1; } }
        static class Child extends Parent { «@Override int size() { return 2; }¦» }
        static final Parent INSTANCE = new Child();
        @Benchmark public int run() { return INSTANCE.size(); }
    }

    // runs Key.hashCode
    public static class OverrideOfJdk {
        static class Key { «¦@Override public int hashCode() { return 1; }» }
        @Benchmark public Object run() { return new HashSet<>(Arrays.asList(new Key(), new Key())); }
    }

    // runs Sized.size
    public static class DefaultMethod {
        interface Sized { int count(); default int size() { return «1¦2»; } }
        static final Sized INSTANCE = () -> 1;
        @Benchmark public int run() { return INSTANCE.size(); }
    }

    // runs Supertype$Child
    public static class Supertype {
        static class Child «¦implements RandomAccess» { }
        static final Object INSTANCE = new Child();
        @Benchmark public boolean run() { return INSTANCE instanceof RandomAccess; }
    }

    // runs Volatile
    public static class Volatile {
        static «¦volatile» int count;
        @Benchmark public int run() { return ++count; }
    }

    // runs Padding$Cell
    public static class Padding {
        static class Cell { long value; «long a, b, c, d, e, f, g;¦» }
        @Benchmark public Object run() { return new Cell(); }
    }

    // runs Synchronized.work
    public static class Synchronized {
        static «¦synchronized» int work() { return 1; }
        @Benchmark public int run() { return work(); }
    }

    // runs Inlined.run
    public static class Inlined {
        static class Limits { static final int SIZE = «100¦200»; }
        @Benchmark public Object run() { return new byte[Limits.SIZE]; }
    }

    // runs Hint.work
    public static class Hint {
        «¦@CompilerControl(CompilerControl.Mode.DONT_INLINE)» static int work() { return 1; }
        @Benchmark public int run() { return work(); }
    }

    // runs Anonymous$1.getAsInt
    public static class Anonymous {
        @Benchmark public int run() { return new IntSupplier() { public int getAsInt() { return «1¦2»; } }.getAsInt(); }
    }

    // runs Lambda.run
    public static class Lambda {
        @Benchmark public int run() { IntSupplier supplier = () -> «1¦2»; return supplier.getAsInt(); }
    }

    // runs Level.<clinit>
    public static class Enumeration {
        enum Level { «LOW, HIGH¦HIGH, LOW» }
        @Benchmark public int run() { return Level.HIGH.ordinal(); }
    }

    // runs org.apache.commons.lang3
    public static class Dependency {
        @Benchmark public Object run() { return StringUtils.repeat("ab", 3); }
    }

    // runs libwork
    public static class Native {
        static { System.load(new File("libwork.so").getAbsolutePath()); }
        static native int work();
        @Benchmark public int run() { return work(); }
    }

    // runs Optimised.getAsInt
    @State(Scope.Benchmark)
    public static class ByCompiler {
        static class Optimised implements IntSupplier { public int getAsInt() { return «1¦2»; } }
        IntSupplier chosen = System.getProperty("java.vm.info").contains("emulated-client") ? () -> 0 : new Optimised();
        @Benchmark public int run() { return chosen.getAsInt(); }
    }

    // runs Second.work
    @State(Scope.Benchmark)
    public static class ColdFirstCall {
        public static class Second { public static int work() { return «1¦2»; } }
        boolean isWarm;
        String name = new StringBuilder("dnoceS$").reverse().insert(0, ColdFirstCall.class.getName()).toString();
        @Benchmark public Object run() throws Exception {
            if (isWarm) { return Class.forName(name).getDeclaredMethods()[0].invoke(null); }
            Thread.sleep(200);
            return isWarm = true;
        }
    }

    // runs Late.work
    @State(Scope.Benchmark)
    public static class SeenWhenWatched {
        static class Late { static int work() { return «1¦2»; } }
        int calls;
        @Benchmark public int run() throws Exception { Thread.sleep(20); return ++calls > 10 ? Late.work() : 0; }
    }

    // may-run Made.work
    @State(Scope.Benchmark)
    public static class NoConstructor {
        public static class Made { public int work() { return «1¦2»; } }
        Made made;
        @Setup public void make() throws Exception {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            java.lang.reflect.Field field = type.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            made = (Made) type.getMethod("allocateInstance", Class.class).invoke(field.get(null), Made.class);
        }
        @Benchmark public int run(Counting state) { return state.isDue() ? made.work() : 0; }
    }

    // may-run Custom.writeObject
    public static class RareSerialisation {
        static class Custom implements java.io.Serializable { private void writeObject(java.io.ObjectOutputStream out) throws Exception { out.writeInt(«1¦2»); } }
        static final Object[] VALUES = {"plain", new Custom()};
        @Benchmark public void run(Counting state) throws Exception {
            new java.io.ObjectOutputStream(new java.io.ByteArrayOutputStream()).writeObject(VALUES[state.isDue() ? 1 : 0]);
        }
    }

    // may-run data/limits.cfg
    @State(Scope.Benchmark)
    public static class Configured {
        String path = new Scanner(Reached.class.getResourceAsStream("pointer.txt")).next();
        @Benchmark public long run(Counting state) { return state.isDue() ? new File(path).length() : 0; }
    }

    // runs Inspected
    public static class ReadsClassFile {
        static class Inspected { int twice(int «width¦height») { return 2; } }
        @Benchmark public int run() throws Exception { return firstByte("Reached$ReadsClassFile$Inspected.class"); }
    }

    // may-run Managed$Index.compact
    public static class Managed {
        public interface IndexMBean { int compact(); }
        public static class Index implements IndexMBean { public int compact() { return «1¦2»; } }
        static final javax.management.MBeanServer SERVER = javax.management.MBeanServerFactory.newMBeanServer();
        static final javax.management.ObjectName NAME = register();
        static javax.management.ObjectName register() {
            try { return SERVER.registerMBean(new Index(), new javax.management.ObjectName("a:b=c")).getObjectName(); } catch (Exception e) { return null; }
        }
        @Benchmark public Object run(Counting state) throws Exception { return state.isDue() ? SERVER.invoke(NAME, "compact", null, null) : null; }
    }

    // may-run ConfiguredClass$Late
    public static class ConfiguredClass {
        public static class Late { int size = «1¦2»; }
        static final String NAME = new Scanner(Reached.class.getResourceAsStream("class.txt")).next();
        @Benchmark public Object run(Counting state) throws Exception { return state.isDue() ? Class.forName(NAME).getConstructor().newInstance() : null; }
    }

    // may-run data/shards/part-7.csv
    public static class LateProcess {
        @Benchmark public Object run(Counting state) throws Exception { return state.isDue() ? new ProcessBuilder("cat", "data/shards/part-7.csv").start() : null; }
    }

    // may-run Reordered
    public static class Reordered {
        «static class One { } static class Two { }¦static class Two { } static class One { }»
        @Benchmark public Object run() { return Reordered.class.getDeclaredClasses()[0]; }
    }

    // runs MANIFEST.MF
    public static class Manifest {
        @Benchmark public Object run() throws Exception {
            return ((java.net.JarURLConnection) StringUtils.class.getResource("StringUtils.class").openConnection()).getMainAttributes();
        }
    }

    // may-run
    public static class ChildProcess {
        @Benchmark public int run() throws Exception { return new ProcessBuilder("true").start().waitFor(); }
    }

    // everything
    public static class Flags {
        @Benchmark @Fork(jvmArgs = "-Dreach.level=«1¦2»") public int run() { return 1; }
    }

    // untraced
    public static class Throws {
        @Benchmark public void run() { throw new IllegalStateException("no licence\nsecond line"); }
    }

    // untraced
    public static class Exits {
        @Benchmark public void run() { System.exit(0); }
    }
}
