package dev.benchwhy.fork;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassVisitor;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.MethodVisitor;
import dev.benchwhy.asm9.Opcodes;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;

/**
 * Makes the JDK's generators take their default seeds from a given number, in place of the clock.
 *
 * <p>The clock is still read, so that making a generator costs what it did. SecureRandom stays as it is.
 */
final class Seeds implements ClassFileTransformer {
    private static final List<String> GENERATORS = Arrays.asList(
            "java/util/Random", "java/util/SplittableRandom", "java/util/concurrent/ThreadLocalRandom",
            "jdk/internal/util/random/RandomSupport");
    private final long seed;

    private Seeds(long seed) {
        this.seed = seed;
    }

    static void install(Instrumentation instrumentation, long seed) throws UnmodifiableClassException {
        instrumentation.addTransformer(new Seeds(seed), true);
        for (Class<?> early : instrumentation.getAllLoadedClasses()) {
            if (GENERATORS.contains(early.getName().replace('.', '/'))) {
                instrumentation.retransformClasses(early);
            }
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (loader != null || !GENERATORS.contains(name)) {
            return null;
        }
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String descriptor, String signature, String[] thrown) {
                return withoutClock(super.visitMethod(access, method, descriptor, signature, thrown));
            }
        }, 0);
        return writer.toByteArray();
    }

    private MethodVisitor withoutClock(MethodVisitor method) {
        return new MethodVisitor(Opcodes.ASM9, method) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
                if (owner.equals("java/lang/System") && descriptor.equals("()J")) {
                    super.visitInsn(Opcodes.POP2);
                    // The JDK joins two clocks by XOR, so equal readings would cancel.
                    super.visitLdcInsn(name.equals("nanoTime") ? seed : 1L);
                }
            }
        };
    }
}
