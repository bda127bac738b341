package dev.benchwhy.fork;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassVisitor;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.Handle;
import dev.benchwhy.asm9.MethodVisitor;
import dev.benchwhy.asm9.Opcodes;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Records which classes ask the JDK for something that is not on the heap, such as the time or a file.
 *
 * <p>A use is a kind and a class. One that cannot be watched, as through a method reference, always counts.
 */
public final class Uses implements ClassFileTransformer {
    /** The kind of a use of whatever the two sides may share, and whose name may be drawn at random. */
    private static final String SHARED = "shared";
    /** Each row has a kind, and the starts of the methods that are of it. The first row that matches counts. */
    private static final String[][] KINDS = {
        {"random", "java/util/Random.<init>()", "java/util/SplittableRandom.<init>()", "java/lang/Math.random",
            "java/lang/StrictMath.random", "java/util/concurrent/ThreadLocalRandom.", "java/util/random/RandomGeneratorFactory.",
            "java/util/random/RandomGenerator.of", "java/util/random/RandomGenerator.getDefault",
            "java/util/Collections.shuffle(Ljava/util/List;)"},
        {SHARED, "java/io/FileOutputStream.", "java/io/FileWriter.", "java/io/RandomAccessFile.", "java/io/File.create",
            "java/io/File.mkdir", "java/io/PrintWriter.<init>(Ljava/io/File", "java/io/PrintStream.<init>(Ljava/io/File",
            "java/io/PrintWriter.<init>(Ljava/lang/String", "java/io/PrintStream.<init>(Ljava/lang/String",
            "java/nio/file/Files.create", "java/nio/file/Files.write", "java/nio/file/Files.copy", "java/nio/file/Files.move",
            "java/nio/file/Files.newOutput", "java/nio/file/Files.newBufferedWriter", "java/nio/file/Files.newByteChannel",
            "java/nio/channels/", "java/net/Socket", "java/net/ServerSocket", "java/net/Datagram", "java/net/Multicast",
            "java/net/InetSocketAddress", "java/net/Http", "java/net/http/", "javax/net/", "java/sql/DriverManager",
            "java/lang/Process", "java/lang/Runtime.exec", "java/lang/Runtime.load", "java/lang/System.load", "java/util/prefs/"},
        {"outside", "java/lang/System.nanoTime", "java/lang/System.currentTimeMillis", "java/time/Clock.",
            "java/time/InstantSource.", "java/util/Date.<init>()", "java/util/Calendar.getInstance",
            "java/util/GregorianCalendar.<init>", "java/lang/management/", "com/sun/management/", "javax/management/",
            "java/lang/Runtime.freeMemory", "java/lang/Runtime.totalMemory", "java/lang/Runtime.addShutdownHook",
            "java/lang/Thread.<init>", "java/lang/Thread.start", "java/lang/ThreadGroup.<init>", "java/lang/ref/",
            "java/io/File", "java/nio/file/", "java/net/URL.open", "java/util/logging/Logger.add",
            "java/security/SecureRandom.", "java/util/UUID.randomUUID", "java/nio/ByteBuffer.allocateDirect",
            "sun/misc/Unsafe.", "jdk/internal/", "java/lang/foreign/", "jdk/incubator/foreign/"},
    };
    private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();
    private static final Set<String> UNWATCHED = ConcurrentHashMap.newKeySet();

    private Uses() {
    }

    static void install(Instrumentation instrumentation) {
        instrumentation.addTransformer(new Uses());
    }

    /** Called by the woven classes. */
    public static void record(String use) {
        if (!SEEN.contains(use)) {
            SEEN.add(use);
        }
    }

    /** Returns the uses since the last call, each as a kind, a tab and a class. */
    static List<String> drain() {
        List<String> uses = new ArrayList<>(SEEN);
        SEEN.removeAll(uses);
        uses.addAll(UNWATCHED);
        return uses;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        String user = name == null ? "" : name.replace('/', '.');
        if (!Agent.isOfProgram(loader, user) || Agent.isStub(user)) {
            return null;
        }
        try {
            ClassReader reader = new ClassReader(bytes);
            ClassWriter writer = new ClassWriter(reader, 0);
            Weaver weaver = new Weaver(writer, user, loader == Uses.class.getClassLoader());
            reader.accept(weaver, 0);
            return weaver.hasWoven ? writer.toByteArray() : null;
        } catch (RuntimeException unwoven) { // A method may have no room for its probes.
            UNWATCHED.add(SHARED + '\t' + user);
            return null;
        }
    }

    private static String kindOf(String owner, String name, String descriptor) {
        if (owner.startsWith("java/time/") && (name.equals("now") || name.equals("dateNow"))) {
            return "outside";
        }
        String method = owner + '.' + name + descriptor;
        for (String[] row : KINDS) {
            for (int column = 1; column < row.length; column++) {
                if (method.startsWith(row[column])) {
                    return row[0];
                }
            }
        }
        return null;
    }

    /** Puts a probe before each use. A class of another loader may not see this one, and gets no probes. */
    private static final class Weaver extends ClassVisitor {
        private final String user;
        private final boolean canWeave;
        private boolean hasWoven;

        Weaver(ClassVisitor next, String user, boolean canWeave) {
            super(Opcodes.ASM9, next);
            this.user = user;
            this.canWeave = canWeave;
        }

        private void countAlways(String kind) {
            if (kind != null) {
                UNWATCHED.add(kind + '\t' + user);
            }
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
            if ((access & Opcodes.ACC_NATIVE) != 0) {
                countAlways(SHARED);
            }
            return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, method, type, signature, thrown)) {
                @Override
                public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                    String kind = kindOf(owner, name, descriptor);
                    if (kind != null && canWeave) {
                        super.visitLdcInsn(kind + '\t' + user);
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, "dev/benchwhy/fork/Uses", "record", "(Ljava/lang/String;)V", false);
                        hasWoven = true;
                    } else {
                        countAlways(kind);
                    }
                    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
                }

                @Override
                public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
                    for (Object argument : arguments) {
                        if (argument instanceof Handle) {
                            Handle target = (Handle) argument;
                            countAlways(kindOf(target.getOwner(), target.getName(), target.getDesc()));
                        }
                    }
                    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
                }

                @Override
                public void visitLdcInsn(Object constant) {
                    if (constant.equals("nanoTime") || constant.equals("currentTimeMillis")) { // A name for reflection.
                        countAlways("outside");
                    }
                    super.visitLdcInsn(constant);
                }

                @Override
                public void visitMaxs(int stack, int locals) {
                    super.visitMaxs(stack + 1, locals);
                }
            };
        }
    }
}
