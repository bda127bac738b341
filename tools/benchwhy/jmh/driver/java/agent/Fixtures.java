package dev.benchwhy.fork;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.Label;
import dev.benchwhy.asm9.Opcodes;
import dev.benchwhy.asm9.Type;
import dev.benchwhy.asm9.tree.AbstractInsnNode;
import dev.benchwhy.asm9.tree.ClassNode;
import dev.benchwhy.asm9.tree.MethodInsnNode;
import dev.benchwhy.asm9.tree.MethodNode;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.ArrayList;

/** Puts a switch before each call that JMH's generated code makes to an iteration fixture. See BenchwhyIterations. */
final class Fixtures implements ClassFileTransformer {
    private static final String SWITCHES = "org/openjdk/jmh/runner/BenchwhyIterations";

    static void install(Instrumentation instrumentation) {
        instrumentation.addTransformer(new Fixtures());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !Agent.isStub(name)) {
            return null;
        }
        try {
            return weave(bytes, loader);
        } catch (ReflectiveOperationException unreadable) {
            return null; // The fork fails, since it has not been told that the switches work.
        }
    }

    private static byte[] weave(byte[] bytes, ClassLoader loader) throws ReflectiveOperationException {
        Class<?> switches = Class.forName(SWITCHES.replace('/', '.'), true, loader);
        Method switchOf = switches.getMethod("switchOf", Class.class, String.class);
        ClassNode stub = new ClassNode();
        new ClassReader(bytes).accept(stub, 0);
        for (MethodNode method : new ArrayList<>(stub.methods)) {
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction.getOpcode() != Opcodes.INVOKEVIRTUAL) {
                    continue;
                }
                MethodInsnNode call = (MethodInsnNode) instruction;
                if (call.owner.endsWith("_jmhType")) {
                    Class<?> state = Class.forName(call.owner.replace('/', '.'), false, loader);
                    String field = (String) switchOf.invoke(null, state, call.name);
                    if (field != null) {
                        redirect(call, stub, field);
                    }
                }
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        stub.accept(writer);
        switches.getField("isWoven").setBoolean(null, true);
        return writer.toByteArray();
    }

    /** Has a call go through a new method, which makes it only if a switch is on. */
    private static void redirect(MethodInsnNode call, ClassNode stub, String field) {
        String descriptor = "(L" + call.owner + ";" + call.desc.substring(1);
        int access = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;
        MethodNode guard = new MethodNode(access, "benchwhy$fixture" + stub.methods.size(), descriptor, null, null);
        Label end = new Label();
        guard.visitFieldInsn(Opcodes.GETSTATIC, SWITCHES, field, "Z");
        guard.visitJumpInsn(Opcodes.IFEQ, end);
        // A fixture's parameters are all objects.
        for (int slot = 0; slot < Type.getArgumentTypes(descriptor).length; slot++) {
            guard.visitVarInsn(Opcodes.ALOAD, slot);
        }
        call.accept(guard);
        if (field.equals("setsUp")) {
            AbstractInsnNode fixture = guard.instructions.getLast();
            guard.instructions.insertBefore(fixture, new MethodInsnNode(Opcodes.INVOKESTATIC, SWITCHES, "enterSetUp", "()V"));
            guard.instructions.insert(fixture, new MethodInsnNode(Opcodes.INVOKESTATIC, SWITCHES, "leaveSetUp", "()V"));
        }
        guard.visitLabel(end);
        guard.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        guard.visitInsn(Opcodes.RETURN);
        stub.methods.add(guard);
        call.setOpcode(Opcodes.INVOKESTATIC);
        call.owner = stub.name;
        call.name = guard.name;
        call.desc = descriptor;
    }
}
