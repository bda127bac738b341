package planted;

import java.io.*;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.*;

/** The places in which a benchmark can keep what makes a later call differ from an earlier one. */
public class States {
    @State(Scope.Thread)
    @BenchmarkMode(Mode.AverageTime)
    @OutputTimeUnit(TimeUnit.NANOSECONDS)
    @Warmup(iterations = 4, time = 1)
    @Measurement(iterations = 2, time = 1)
    public abstract static class Base {
    }

    public static class Pure extends Base {
        private static final Pattern WORD = Pattern.compile("\\w+");
        private final Map<String, Integer> cache = new ConcurrentHashMap<>();
        private final ThreadLocal<StringBuilder> buffer = ThreadLocal.withInitial(StringBuilder::new);
        private final long started = System.nanoTime();
        private final java.util.zip.Inflater withCleaner = new java.util.zip.Inflater();
        private List<String> latest;

        @Benchmark
        public int run(Blackhole hole) {
            latest = Arrays.stream("a b c".split(" ")).map(String::toUpperCase).collect(Collectors.toList());
            buffer.get().setLength(0);
            hole.consume(WORD.matcher(buffer.get().append("word")).matches());
            return cache.computeIfAbsent("key", String::length);
        }
    }

    public static class Field extends Base {
        private long calls;

        @Benchmark
        public long run() {
            return ++calls;
        }
    }

    public static class StaticArray extends Base {
        private static final long[] CALLS = {0};

        @Benchmark
        public long run() {
            return ++CALLS[0];
        }
    }

    public static class Captured extends Base {
        private final LongSupplier next = new AtomicLong()::incrementAndGet;

        @Benchmark
        public long run() {
            return next.getAsLong();
        }
    }

    public static class OffHeap extends Base {
        private final ByteBuffer calls = ByteBuffer.allocateDirect(64);

        @Benchmark
        public Object run() {
            return calls.putLong(8, calls.getLong(8) + 1);
        }
    }

    public static class Clock extends Base {
        @Benchmark
        public Object run() {
            return java.time.Instant.now();
        }
    }

    public static class ClockReference extends Base {
        private final LongSupplier clock = System::nanoTime;

        @Benchmark
        public long run() {
            return clock.getAsLong();
        }
    }

    public static class Local extends Base {
        private static final ThreadLocal<long[]> CALLS = ThreadLocal.withInitial(() -> new long[1]);

        @Benchmark
        public long run() {
            return ++CALLS.get()[0];
        }
    }

    public static class Property extends Base {
        @Benchmark
        public String run() {
            return System.setProperty("calls", Long.toString(Long.getLong("calls", 0) + 1));
        }
    }

    public static class Leak extends Base {
        private static final List<Object> KEPT = new LinkedList<>();

        @Benchmark
        public void run() {
            KEPT.add(this);
            Blackhole.consumeCPU(50_000);
        }
    }

    public static class Timed extends Base {
        private volatile boolean isLate;

        @Setup
        public void start() {
            new Timer(true).schedule(new TimerTask() {
                @Override
                public void run() {
                    isLate = true;
                }
            }, 60_000);
        }

        @Benchmark
        public boolean run() {
            return isLate;
        }
    }

    public static class Huge extends Base {
        private final Object[] objects = Collections.nCopies(400_000, 0).stream().map(each -> new Object()).toArray();

        @Benchmark
        public int run() {
            return objects.length;
        }
    }

    /** Its fixture makes a state that the first call already leaves as all others do. */
    public static class Reset extends Base {
        private Set<String> seen;

        @Setup(Level.Iteration)
        public void clear() {
            seen = new HashSet<>();
        }

        @Benchmark
        public boolean run() {
            return seen.add("key");
        }
    }

    /** Its set-up allocates 10 MB for each iteration of a second, and its calls nothing. */
    public static class Refilled extends Base {
        private byte[] input;

        @Setup(Level.Iteration)
        public void fill() {
            input = new byte[10_000_000];
        }

        @Benchmark
        public void run() {
            Blackhole.consumeCPU(10_000);
        }
    }

    /** Its calls are alike only once they have used up what the fixture made. */
    public static class Drained extends Base {
        private int left;

        @Setup(Level.Iteration)
        public void fill() {
            left = 200;
        }

        @Benchmark
        public void run() {
            Blackhole.consumeCPU(left > 0 ? 100_000 + left-- : 1);
        }
    }

    /** It prints when each of its fixtures runs. */
    @State(Scope.Benchmark)
    public static class Fixtures extends Base {
        private boolean isOpen;

        @Setup(Level.Iteration)
        public void open(Blackhole hole) {
            System.out.println("fixture open " + isOpen);
            isOpen = true;
        }

        @Setup(Level.Invocation)
        public void check() {
            if (!isOpen) {
                throw new IllegalStateException();
            }
        }

        @TearDown(Level.Iteration)
        public void close() {
            System.out.println("fixture close " + isOpen);
            isOpen = false;
        }

        @TearDown
        public void end() {
            System.out.println("fixture end " + isOpen);
        }

        @Benchmark
        public void run() {
        }
    }

    /** It prints a number of each generator. */
    public static class Generators extends Base {
        @Setup
        public void print() {
            long[] numbers = {
                new Random().nextLong(), new Random().nextLong(), new SplittableRandom().nextLong(),
                ThreadLocalRandom.current().nextLong(), Double.doubleToLongBits(Math.random()),
                new SecureRandom().nextLong(), UUID.randomUUID().hashCode(),
            };
            System.out.println("numbers " + Arrays.toString(numbers));
        }

        @Benchmark
        public void run() {
        }
    }

    /** The size of its input is drawn in each fork, from a range of ten to one. */
    public static class RandomInput extends Base {
        private final int rounds = 1000 + new Random().nextInt(9000);

        @Benchmark
        public void run() {
            Blackhole.consumeCPU(rounds);
        }
    }

    public static class RandomName extends Base {
        @Setup
        public void write() throws IOException {
            new FileOutputStream("file" + new Random().nextInt()).close();
        }

        @Benchmark
        public void run() {
        }
    }

    /** The branches of the test change what `work` does. */
    public static class Edited extends Base {
        @Param({"100", "200"})
        public int rounds;

        @Benchmark
        public void run() {
            Work.work(rounds);
        }
    }

    static final class Work {
        static final long[] STATE = {0};

        static void work(int rounds) {
            Blackhole.consumeCPU(rounds);
        }
    }

    @BenchmarkMode(Mode.SampleTime)
    public static class Sampled extends Base {
        @Benchmark
        public void run() {
            Blackhole.consumeCPU(Plant.HEAD ? 200 : 100);
        }
    }
}
