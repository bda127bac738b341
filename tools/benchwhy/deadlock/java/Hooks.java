package dev.benchwhy.locks;

import dev.benchwhy.asm9.Opcodes;
import dev.benchwhy.asm9.Type;
import dev.benchwhy.asm9.tree.AbstractInsnNode;
import dev.benchwhy.asm9.tree.ClassNode;
import dev.benchwhy.asm9.tree.FieldInsnNode;
import dev.benchwhy.asm9.tree.FieldNode;
import dev.benchwhy.asm9.tree.FrameNode;
import dev.benchwhy.asm9.tree.InsnList;
import dev.benchwhy.asm9.tree.InsnNode;
import dev.benchwhy.asm9.tree.LabelNode;
import dev.benchwhy.asm9.tree.LdcInsnNode;
import dev.benchwhy.asm9.tree.LineNumberNode;
import dev.benchwhy.asm9.tree.MethodInsnNode;
import dev.benchwhy.asm9.tree.MethodNode;
import dev.benchwhy.asm9.tree.TryCatchBlockNode;
import dev.benchwhy.asm9.tree.VarInsnNode;

/** Puts the calls to the tracker into one method. */
final class Hooks implements Opcodes {
    private static final String LOCKS = "java/util/concurrent/locks/";

    private final ClassNode type;
    private final MethodNode method;
    private final InsnList code;
    private int line;

    Hooks(ClassNode type, MethodNode method) {
        this.type = type;
        this.method = method;
        code = method.instructions;
    }

    /** One of Hold's kinds for a class that is a lock, or else 0. */
    static int kindOfLock(String name) {
        switch (name) {
            case LOCKS + "ReentrantLock":
                return Hold.LOCK;
            case LOCKS + "ReentrantReadWriteLock$ReadLock":
                return Hold.READ;
            case LOCKS + "ReentrantReadWriteLock$WriteLock":
                return Hold.WRITE;
            default:
                return 0;
        }
    }

    /** Inserts the calls, and tells whether the method needed any. */
    boolean insert() {
        int size = code.size();
        if (kindOfLock(type.name) != 0) {
            inALock();
        } else if (size > 0) {
            aroundBlocksAndCalls();
            if ((method.access & ACC_SYNCHRONIZED) != 0) {
                aroundTheMethod();
            }
        }
        return code.size() > size;
    }

    private void inALock() {
        boolean waits = isWaiting(method.name);
        if (waits) {
            code.insert(withTheLock("wants", ""));
        }
        for (AbstractInsnNode each : code.toArray()) {
            if (each.getOpcode() == RETURN && (waits || method.name.equals("unlock"))) {
                code.insertBefore(each, withTheLock(waits ? "took" : "released", ""));
            } else if (each.getOpcode() == IRETURN && method.name.equals("tryLock")) {
                code.insertBefore(each, new InsnNode(DUP));
                code.insertBefore(each, withTheLock("tried", "Z"));
            }
        }
    }

    /** A lock is known by its synchronizer, which the two halves of a read-write lock share. */
    private InsnList withTheLock(String hook, String before) {
        for (FieldNode field : type.fields) {
            if (field.name.equals("sync")) {
                return list(new VarInsnNode(ALOAD, 0), new FieldInsnNode(GETFIELD, type.name, field.name, field.desc),
                        new LdcInsnNode(kindOfLock(type.name)), call(hook, before + "Ljava/lang/Object;I"));
            }
        }
        throw new IllegalStateException("this JDK's lock has no field sync");
    }

    private void aroundBlocksAndCalls() {
        for (AbstractInsnNode each : code.toArray()) {
            if (each instanceof LineNumberNode) {
                line = ((LineNumberNode) each).line;
            } else if (each.getOpcode() == MONITORENTER) {
                code.insertBefore(each, list(new InsnNode(DUP), site(), entering()));
            } else if (each.getOpcode() == MONITOREXIT) {
                afterTheExit(each);
            } else if (each instanceof MethodInsnNode && takesALock((MethodInsnNode) each)) {
                code.insertBefore(each, list(site(), call("at", "Ljava/lang/String;")));
            }
        }
    }

    /**
     * javac's handler for a block covers itself, so a call inside it that overflowed the stack would loop for ever.
     * The call goes after the exit, and the handler's range is made to end before it, or the JIT would refuse the method.
     */
    private void afterTheExit(AbstractInsnNode exit) {
        LabelNode released = new LabelNode();
        for (TryCatchBlockNode range : method.tryCatchBlocks) {
            if (range.end == exit.getNext()) {
                range.end = released;
            }
        }
        code.insertBefore(exit, new InsnNode(DUP));
        code.insert(exit, list(released, call("left", "Ljava/lang/Object;")));
    }

    /** The method stays synchronized, as reflection and serialization see that. So its monitor is held already. */
    private void aroundTheMethod() {
        line = 0;
        for (AbstractInsnNode each : code.toArray()) {
            if (line == 0 && each instanceof LineNumberNode) {
                line = ((LineNumberNode) each).line;
            } else if (each.getOpcode() >= IRETURN && each.getOpcode() <= RETURN) {
                code.insertBefore(each, call("leftMethod", ""));
            }
        }
        LabelNode first = new LabelNode();
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        InsnList entry = list(first, new LineNumberNode(line, first));
        entry.add(monitor());
        entry.add(list(site(), entering(), start));
        code.insert(entry);
        code.add(handler);
        if ((type.version & 0xffff) >= V1_6) {
            code.add(new FrameNode(F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
        }
        code.add(list(call("leftMethod", ""), new InsnNode(ATHROW)));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
    }

    private InsnList monitor() {
        if ((method.access & ACC_STATIC) == 0) {
            return list(new VarInsnNode(ALOAD, 0));
        }
        if ((type.version & 0xffff) >= V1_5) {
            return list(new LdcInsnNode(Type.getObjectType(type.name)));
        }
        return list(new LdcInsnNode(type.name.replace('/', '.')), new MethodInsnNode(
                INVOKESTATIC, "java/lang/Class", "forName", "(Ljava/lang/String;)Ljava/lang/Class;"));
    }

    private static boolean takesALock(MethodInsnNode call) {
        return call.owner.startsWith(LOCKS) && (isWaiting(call.name) || call.name.equals("tryLock"));
    }

    private static boolean isWaiting(String name) {
        return name.equals("lock") || name.equals("lockInterruptibly");
    }

    /** The source location, written as in a stack trace. */
    private AbstractInsnNode site() {
        String source = type.sourceFile == null ? "Unknown Source" : type.sourceFile + (line > 0 ? ":" + line : "");
        return new LdcInsnNode(type.name.replace('/', '.') + "." + method.name + "(" + source + ")");
    }

    private static AbstractInsnNode entering() {
        return call("entering", "Ljava/lang/Object;Ljava/lang/String;");
    }

    private static AbstractInsnNode call(String hook, String parameters) {
        return new MethodInsnNode(INVOKESTATIC, "dev/benchwhy/locks/Tracker", hook, "(" + parameters + ")V");
    }

    private static InsnList list(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode each : instructions) {
            list.add(each);
        }
        return list;
    }
}
