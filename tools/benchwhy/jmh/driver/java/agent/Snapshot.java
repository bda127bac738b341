package dev.benchwhy.fork;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Checksums of the objects that a program can reach, by their owners.
 *
 * <p>A field is owned by the class that declares it. An array or an object of the JDK belongs to the owner of the field
 * that led to it. Two graphs of the same shape and values have the same checksums, whichever objects they are made of.
 */
final class Snapshot {
    private static final int MOST_OBJECTS = 300_000;
    private static final long MOST_BYTES = 256L << 20;
    /** The memory that a snapshot may take for each object. */
    private static final int OWN_BYTES = 256;
    private static final int SLOT_BYTES = 8;
    /** The owner of the roots that are not static fields. */
    private static final String NOBODY = "-";

    private final Map<String, long[]> checksums = new HashMap<>();
    private final Map<Object, Integer> numbers = new IdentityHashMap<>();
    private final Deque<Object> waiting = new ArrayDeque<>();
    private final Deque<long[]> waitingOwners = new ArrayDeque<>();
    private final Fields fields;
    private final long mostObjects;
    private long bytes;
    private boolean hasStub;

    Snapshot(Fields fields) {
        this.fields = fields;
        Runtime runtime = Runtime.getRuntime();
        long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
        mostObjects = Math.min(MOST_OBJECTS, free / OWN_BYTES);
    }

    /** Walks the static fields of some classes, and other roots. Returns whether that covered all of the state. */
    boolean take(List<Class<?>> classes, List<Object> roots) throws ReflectiveOperationException {
        try {
            for (Class<?> type : classes) {
                if (fields.isInitialized(type)) {
                    long[] owner = owner(type.getName());
                    for (Field field : fields.ofClass(type)) {
                        addField(field, null, owner);
                    }
                }
            }
            for (Object root : roots) {
                addReference(root, owner(NOBODY));
            }
            while (!waiting.isEmpty() && fits()) {
                addObject(waiting.poll(), waitingOwners.poll());
            }
        } catch (LinkageError | RuntimeException unreadable) { // The type of a field may be in no jar.
            return false;
        }
        return fits() && hasStub;
    }

    Map<String, long[]> checksums() {
        return checksums;
    }

    /** Roughly the size of the objects. */
    long bytes() {
        return bytes;
    }

    private boolean fits() {
        return numbers.size() <= mostObjects && bytes <= MOST_BYTES;
    }

    private long[] owner(String name) {
        return checksums.computeIfAbsent(name, unused -> new long[1]);
    }

    private static void add(long value, long[] owner) {
        owner[0] = Long.rotateLeft((owner[0] ^ value) * 0x9E3779B97F4A7C15L, 29) + 1;
    }

    private void addField(Field field, Object holder, long[] owner) throws IllegalAccessException {
        bytes += SLOT_BYTES;
        Object value = field.get(holder);
        if (field.getType().isPrimitive()) {
            add(value instanceof Long ? (Long) value : value.hashCode(), owner);
        } else {
            addReference(value, owner);
        }
    }

    private void addReference(Object value, long[] owner) {
        if (value == null) {
            add(-1, owner);
        } else if (value instanceof String) {
            bytes += ((String) value).length();
            add(value.hashCode(), owner);
        } else if (!numbers.containsKey(value) && fits()) {
            numbers.put(value, numbers.size());
            waiting.add(value);
            waitingOwners.add(owner);
            add(value.getClass().getName().hashCode(), owner);
        } else {
            add(numbers.getOrDefault(value, -1), owner);
        }
    }

    private void addObject(Object object, long[] owner) throws ReflectiveOperationException {
        Class<?> type = object.getClass();
        hasStub |= Agent.isStub(type.getName());
        if (type.isArray()) {
            addArray(object, owner);
        } else if (object instanceof Buffer && ((Buffer) object).isDirect()) {
            addDirect((Buffer) object, owner);
        } else if (!isOpaque(object)) {
            if (object instanceof Reference) {
                addReference(((Reference<?>) object).get(), owner);
            }
            for (Field field : fields.ofInstance(type)) {
                Class<?> declaring = field.getDeclaringClass();
                addField(field, object, Agent.isOfJdk(declaring.getClassLoader()) ? owner : owner(declaring.getName()));
            }
        }
    }

    /** Whether an object is part of the JVM's or of JMH's own work. JMH's data of a worker lead to the benchmark. */
    private static boolean isOpaque(Object object) {
        Class<?> type = object.getClass();
        String name = type.getName();
        if (Agent.isOfJdk(type.getClassLoader())) {
            boolean isCleaner = object instanceof PhantomReference; // It refuses get(), and links to all other cleaners.
            return isCleaner || object instanceof Class || object instanceof ClassLoader || object instanceof ThreadGroup;
        }
        return name.startsWith("org.openjdk.jmh.") && !Agent.isOfProgram(type.getClassLoader(), name) && !name.endsWith("Data");
    }

    private void addArray(Object array, long[] owner) {
        int length = Array.getLength(array);
        bytes += array instanceof byte[] ? length : (long) length * SLOT_BYTES / 2;
        if (!fits()) {
            return;
        }
        add(length, owner);
        if (array instanceof Object[]) {
            for (Object element : (Object[]) array) {
                addReference(element, owner);
            }
        } else {
            add(Arrays.deepHashCode(new Object[] {array}), owner);
        }
    }

    /** Adds memory outside the heap. Only a buffer of bytes can be read whole without moving it. */
    private void addDirect(Buffer buffer, long[] owner) {
        bytes += buffer instanceof ByteBuffer ? buffer.capacity() : MOST_BYTES + 1;
        if (fits()) {
            Buffer whole = ((ByteBuffer) buffer).duplicate();
            add((long) buffer.position() << Integer.SIZE | buffer.limit(), owner);
            add(whole.clear().hashCode(), owner);
        }
    }
}
