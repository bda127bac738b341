package dev.benchwhy.calls;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassVisitor;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.MethodVisitor;
import dev.benchwhy.asm9.Opcodes;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/**
 * An agent that counts how often some methods are entered, and the calls that they make. call_counts.py is the other end.
 *
 * <p>Its argument is a file with a line for each method, such as {@code org/example/Parser.next(I)V}.
 */
public final class CallCounter implements ClassFileTransformer {
    private static final Map<String, LongAdder> COUNTS = new ConcurrentHashMap<>();
    private final Set<String> methods;
    private final Set<String> classes = new HashSet<>();

    private CallCounter(Set<String> methods) {
        this.methods = methods;
        for (String method : methods) {
            classes.add(method.substring(0, method.indexOf('.')));
        }
    }

    public static void premain(String file, Instrumentation instrumentation) throws IOException {
        instrumentation.addTransformer(new CallCounter(new HashSet<>(Files.readAllLines(Paths.get(file)))));
    }

    public static void count(String key) {
        COUNTS.get(key).increment();
    }

    /** A line for each count: the method, what it called, with and without its class, or nothing, and the number. */
    public static String report() {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, LongAdder> entry : COUNTS.entrySet()) {
            lines.append(entry.getKey()).append('\t').append(entry.getValue().sum()).append('\n');
        }
        return lines.toString();
    }

    /** The JVM keeps a class as it is if this throws, as it does when a method has no room for its counters. */
    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (!classes.contains(owner)) {
            return null;
        }
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor plain = super.visitMethod(access, name, descriptor, signature, thrown);
                return methods.contains(owner + "." + name + descriptor) ? new Counting(plain, owner + "." + name) : plain;
            }
        }, 0);
        return writer.toByteArray();
    }

    private static final class Counting extends MethodVisitor {
        private final String method;

        Counting(MethodVisitor next, String method) {
            super(Opcodes.ASM9, next);
            this.method = method;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            addCounter("");
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            addCounter(owner + "." + name);
            if (!name.equals("<init>")) {
                addCounter(name);
            }
            super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(stack + 1, locals);
        }

        private void addCounter(String called) {
            String key = method + "\t" + called;
            COUNTS.putIfAbsent(key, new LongAdder());
            super.visitLdcInsn(key);
            super.visitMethodInsn(Opcodes.INVOKESTATIC, "dev/benchwhy/calls/CallCounter", "count", "(Ljava/lang/String;)V", false);
        }
    }
}
