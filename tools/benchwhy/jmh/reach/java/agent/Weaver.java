package dev.benchwhy.trace;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassVisitor;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.Handle;
import dev.benchwhy.asm9.MethodVisitor;
import dev.benchwhy.asm9.Opcodes;

/** Puts a probe at the start of each method, and wherever a lambda or a method reference is made. */
final class Weaver extends ClassVisitor {
    static final String PROBES = "dev/benchwhy/trace/Probes";
    /** JMH generates a method of this name for each state. It makes the state, and runs its trial's set-up. */
    private static final String SET_UP = "_jmh_tryInit_";
    /** JMH generates a class with this ending for each benchmark, and in it a measured loop for each mode. */
    static final String STUB_CLASS = "_jmhTest";
    private static final String MEASURED_LOOP = "_jmhStub";
    private final String owner;

    private Weaver(ClassWriter writer, String owner) {
        super(Opcodes.ASM9, writer);
        this.owner = owner;
    }

    static byte[] weave(byte[] bytes) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new Weaver(writer, reader.getClassName()), 0);
        return writer.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, name, descriptor, signature, thrown)) {
            @Override
            public void visitCode() {
                super.visitCode();
                if (name.startsWith(SET_UP)) {
                    super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBES, "beginSetUp", "()V", false);
                } else if (name.endsWith(MEASURED_LOOP)) {
                    super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBES, "beginMeasuring", "()V", false);
                }
                probe("methods", owner + "." + name + descriptor);
            }

            @Override
            public void visitInsn(int opcode) {
                if (name.startsWith(SET_UP) && opcode == Opcodes.ARETURN) {
                    super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBES, "endSetUp", "()V", false);
                } else if (name.endsWith(MEASURED_LOOP) && opcode == Opcodes.RETURN) {
                    super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBES, "endMeasuring", "()V", false);
                }
                super.visitInsn(opcode);
            }

            @Override
            public void visitInvokeDynamicInsn(String site, String type, Handle bootstrap, Object... arguments) {
                for (Object argument : arguments) {
                    if (argument instanceof Handle && ((Handle) argument).getTag() >= Opcodes.H_INVOKEVIRTUAL) {
                        Handle target = (Handle) argument;
                        probe("lambdas", target.getOwner() + "." + target.getName() + target.getDesc());
                    }
                }
                super.visitInvokeDynamicInsn(site, type, bootstrap, arguments);
            }

            @Override
            public void visitMaxs(int stack, int locals) {
                super.visitMaxs(stack + 1, locals);
            }

            private void probe(String kind, String value) {
                super.visitLdcInsn(Probes.register(kind, value));
                super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBES, "hit", "(I)V", false);
            }
        };
    }
}
