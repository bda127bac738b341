package dev.benchwhy.locks;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.tree.ClassNode;
import dev.benchwhy.asm9.tree.MethodNode;

/**
 * Chooses the classes that tell the tracker about their locks.
 *
 * <p>Monitors are followed in the application, and in the JDK's synchronized collections. The reentrant locks report
 * from their own methods, so that a subclass or a method reference cannot get past the tracker.
 */
public final class Weaver implements ClassFileTransformer {
    private static final String[] WITH_MONITORS = {
        "java/util/Hashtable", "java/util/Vector", "java/util/Collections$Synchronized", "java/lang/StringBuffer",
    };
    private static final String[] LEFT_ALONE = {
        "java/", "jdk/", "sun/", "org/openjdk/jmh/", "dev/benchwhy/locks/", "dev/benchwhy/asm9/",
    };

    private Weaver() {
    }

    public static void start(Instrumentation instrumentation) throws UnmodifiableClassException {
        List<Class<?>> loaded = new ArrayList<>();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (isChosenOfTheJdk(type.getName().replace('.', '/')) && instrumentation.isModifiableClass(type)) {
                loaded.add(type);
            }
        }
        instrumentation.addTransformer(new Weaver(), true);
        instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !isChosenOfTheJdk(name)
                && (loader == null || startsWithAny(name, LEFT_ALONE) || name.contains("_jmhTest"))) {
            return null;
        }
        try {
            ClassReader reader = new ClassReader(bytes);
            ClassNode type = new ClassNode();
            reader.accept(type, 0);
            boolean changed = false;
            for (MethodNode method : type.methods) {
                changed |= new Hooks(type, method).insert();
            }
            if (!changed || !seesTheTracker(loader)) {
                return null;
            }
            // Frames stay as they are. Computing them would load the application's classes.
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            type.accept(writer);
            return writer.toByteArray();
        } catch (RuntimeException failure) {
            Findings.say("benchwhy: the locks of " + name + " are not tracked: " + failure + "\n");
            return null;
        }
    }

    private static boolean isChosenOfTheJdk(String name) {
        return Hooks.kindOfLock(name) != 0 || startsWithAny(name, WITH_MONITORS);
    }

    /** A loader that hides what is not java.*, as OSGi's do, would leave the class unable to run. */
    private static boolean seesTheTracker(ClassLoader loader) {
        try {
            return Class.forName(Tracker.class.getName(), false, loader) == Tracker.class;
        } catch (ClassNotFoundException hidden) {
            throw new IllegalStateException("its class loader hides the agent", hidden);
        }
    }

    private static boolean startsWithAny(String name, String[] prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
