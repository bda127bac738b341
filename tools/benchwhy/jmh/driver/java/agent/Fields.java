package dev.benchwhy.fork;

import java.lang.instrument.Instrumentation;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The fields of any class, made readable. The JDK's modules are reached by reflection, since JDK 8 has none. */
final class Fields {
    private static final boolean HAS_MODULES = !System.getProperty("java.version").startsWith("1.");
    /** The fields of a thread that a benchmark keeps state in. */
    private static final String OF_THREADS = "threadLocals|inheritableThreadLocals|threadLocalRandomSeed";

    private final Map<Class<?>, List<Field>> ofInstances = new IdentityHashMap<>();
    private final Instrumentation instrumentation;
    private final Object unsafe;
    private final Method isUninitialized;

    Fields(Instrumentation instrumentation) throws ReflectiveOperationException {
        this.instrumentation = instrumentation;
        Class<?> type = Class.forName(HAS_MODULES ? "jdk.internal.misc.Unsafe" : "sun.misc.Unsafe");
        unsafe = readable(type.getDeclaredField("theUnsafe")).get(null);
        isUninitialized = type.getMethod("shouldBeInitialized", Class.class);
    }

    /** Whether a class can have run. Reading a static field of any other would run its initializer. */
    boolean isInitialized(Class<?> type) throws ReflectiveOperationException {
        return !(Boolean) isUninitialized.invoke(unsafe, type);
    }

    List<Field> ofClass(Class<?> type) throws ReflectiveOperationException {
        return declared(type, true);
    }

    /** The fields of an object, without those that the collector and the scheduler change. */
    List<Field> ofInstance(Class<?> type) throws ReflectiveOperationException {
        List<Field> fields = ofInstances.get(type);
        if (fields == null) {
            fields = new ArrayList<>();
            for (Class<?> above = type; above != null; above = above.getSuperclass()) {
                boolean isReference = above.getPackage() == Reference.class.getPackage();
                for (Field field : isReference ? Collections.<Field>emptyList() : declared(above, false)) {
                    if (above != Thread.class || field.getName().matches(OF_THREADS)) {
                        fields.add(field);
                    }
                }
            }
            ofInstances.put(type, fields);
        }
        return fields;
    }

    private List<Field> declared(Class<?> type, boolean isStatic) throws ReflectiveOperationException {
        List<Field> fields = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) == isStatic) {
                fields.add(readable(field));
            }
        }
        return fields;
    }

    private Field readable(Field field) throws ReflectiveOperationException {
        try {
            field.setAccessible(true);
        } catch (RuntimeException closed) {
            open(field.getDeclaringClass());
            field.setAccessible(true);
        }
        return field;
    }

    private void open(Class<?> type) throws ReflectiveOperationException {
        Method moduleOf = Class.class.getMethod("getModule");
        Object name = Class.class.getMethod("getPackageName").invoke(type);
        Map<Object, Object> opens = Collections.singletonMap(name, Collections.singleton(moduleOf.invoke(Fields.class)));
        Set<Object> none = Collections.emptySet();
        Instrumentation.class
                .getMethod("redefineModule", moduleOf.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, moduleOf.invoke(type), none, Collections.emptyMap(), opens, none, Collections.emptyMap());
    }
}
