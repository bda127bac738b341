package dev.benchwhy.trace;

import dev.benchwhy.asm9.ClassReader;
import dev.benchwhy.asm9.ClassVisitor;
import dev.benchwhy.asm9.ClassWriter;
import dev.benchwhy.asm9.MethodVisitor;
import dev.benchwhy.asm9.Opcodes;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** Has the JDK record the files, entries of jars, variables, methods and processes that a program asks it for. */
final class JdkHooks implements ClassFileTransformer {
    private static final String CLASS_PATH =
            System.getProperty("java.version").startsWith("1.") ? "sun/misc/URLClassPath" : "jdk/internal/loader/URLClassPath";
    /** Each has a class, the start of its methods' names and descriptors, the variable to record or "", and a kind. */
    private static final String[][] HOOKS = {
        {"java/io/File", "isInvalid(", "0", "files"},
        {"java/io/File", "list", "0", "folders"},
        {"sun/nio/fs/UnixPath", "getByteArrayForSysCalls(", "0", "files"},
        {"sun/nio/fs/UnixFileSystemProvider", "newDirectoryStream(", "1", "folders"},
        {CLASS_PATH, "findResource(Ljava/lang/String;", "1", "resources"},
        {CLASS_PATH, "findResources(Ljava/lang/String;", "1", "resources"},
        {CLASS_PATH, "getResource(Ljava/lang/String;", "1", "lookups"},
        {"java/io/FileInputStream", "open(", "1", "archives"},
        {"java/io/RandomAccessFile", "open(", "1", "archives"},
        {"sun/nio/fs/UnixFileSystemProvider", "newByteChannel(", "1", "archives"},
        {"sun/nio/fs/UnixFileSystemProvider", "newFileChannel(", "1", "archives"},
        {"java/util/zip/ZipFile", "getInputStream(", "1", "entries"},
        {"java/util/zip/ZipFile", "entries(", "0", "archives"},
        {"java/util/zip/ZipFile", "stream(", "0", "archives"},
        {"java/util/jar/JarFile", "entries(", "0", "archives"},
        {"java/util/jar/JarFile", "stream(", "0", "archives"},
        {"java/util/jar/JarFile", "getManifest(", "", "manifests"},
        {"java/net/JarURLConnection", "getManifest(", "", "manifests"},
        {"java/lang/ProcessBuilder", "start(", "", "processes"},
        {"java/lang/Class", "getDeclaredClasses(", "0", "reflected"},
        {"java/lang/Class", "privateGetDeclaredMethods(", "0", "reflected"},
        {"java/lang/ProcessEnvironment", "getenv(Ljava/lang/String;", "0", "variables"},
        {"java/lang/ProcessEnvironment", "getenv()", "", "variables"},
    };
    private final Set<String[]> installed = new HashSet<>();

    private JdkHooks() {
    }

    /** Fails on a JDK that lacks one of the methods, since its trace would be silently incomplete. */
    static void install(Instrumentation instrumentation) throws Exception {
        Set<Class<?>> classes = new LinkedHashSet<>();
        for (String[] hook : HOOKS) {
            classes.add(Class.forName(hook[0].replace('/', '.'), false, null));
        }
        Class.forName(Probes.class.getName());
        JdkHooks hooks = new JdkHooks();
        instrumentation.addTransformer(hooks, true);
        instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
        if (hooks.installed.size() < HOOKS.length) {
            throw new IllegalStateException("This JDK cannot be traced");
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (redefined == null || loader != null) {
            return null;
        }
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
                for (String[] hook : HOOKS) {
                    boolean hasVariable = (access & Opcodes.ACC_STATIC) == 0 || !descriptor.startsWith("()") || hook[2].isEmpty();
                    if (hook[0].equals(owner) && name.concat(descriptor).startsWith(hook[1]) && hasVariable) {
                        installed.add(hook);
                        return recording(method, hook[2], hook[3]);
                    }
                }
                return method;
            }
        }, 0);
        return writer.toByteArray();
    }

    private static MethodVisitor recording(MethodVisitor method, String variable, String kind) {
        return new MethodVisitor(Opcodes.ASM9, method) {
            @Override
            public void visitCode() {
                super.visitCode();
                if (variable.isEmpty()) {
                    super.visitLdcInsn("");
                } else {
                    super.visitVarInsn(Opcodes.ALOAD, Integer.parseInt(variable));
                }
                super.visitLdcInsn(kind);
                super.visitMethodInsn(Opcodes.INVOKESTATIC, Weaver.PROBES, "record", "(Ljava/lang/Object;Ljava/lang/String;)V", false);
            }

            @Override
            public void visitMaxs(int stack, int locals) {
                super.visitMaxs(Math.max(2, stack), locals);
            }
        };
    }
}
