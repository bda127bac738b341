import java.io.BufferedReader;
import java.io.File;
import java.io.InputStream;
import java.io.Writer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Tells what a class declares, and what each of its methods refers to. bytecode.py is the other end.
 *
 * <p>A request is a line with "nameless", "digests", "code" or "declarations", a space and a class's name. The answer is
 * a line of JSON, which is null for a class that does not exist.
 */
public final class ClassFacts {
    private final Map<String, Set<Object>> references = new LinkedHashMap<>();

    private ClassFacts() {
    }

    /** Arguments: the class path, the file of requests and the file of answers. */
    public static void main(String[] arguments) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : arguments[0].split(File.pathSeparator)) {
            classPath.add(new File(entry).toURI().toURL());
        }
        // A loader picks from a multi-release jar as the fork does. Its parent has the JDK's classes.
        ClassLoader loader = new URLClassLoader(classPath.toArray(new URL[0]), ClassLoader.getSystemClassLoader().getParent());
        try (BufferedReader requests = Files.newBufferedReader(Paths.get(arguments[1]));
                Writer answers = Files.newBufferedWriter(Paths.get(arguments[2]), StandardOpenOption.WRITE)) {
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                String[] request = line.split(" ", 2);
                answers.append(json(read(loader, request[0], request[1]), new StringBuilder())).append('\n').flush();
            }
        }
    }

    private static Map<String, Object> read(ClassLoader loader, String depth, String name) throws Exception {
        boolean isNameless = depth.equals("nameless");
        boolean digested = isNameless || depth.equals("digests");
        int skipped = digested ? 0 : depth.equals("code") ? ClassReader.SKIP_DEBUG : ClassReader.SKIP_CODE;
        ClassNode node = new ClassNode();
        try (InputStream stream = loader.getResourceAsStream(name + ".class")) {
            if (stream == null) {
                return null;
            }
            new ClassReader(stream).accept(node, skipped | ClassReader.SKIP_FRAMES);
        }
        return of(node, digested ? new Digests(loader, isNameless ? name : null) : null);
    }

    private static Map<String, Object> of(ClassNode node, Digests digests) throws Exception {
        Map<String, Object> methods = new LinkedHashMap<>();
        for (MethodNode method : node.methods) {
            ClassFacts code = new ClassFacts();
            method.instructions.forEach(code::addInstruction);
            Map<String, Object> facts = new LinkedHashMap<>(code.references);
            facts.put("access", method.access);
            if (digests != null) {
                facts.put("digest", digests.ofCode(method));
                facts.put("opcodes", opcodes(method));
                facts.put("numbered", new ArrayList<>(digests.numbered));
                facts.put("declaration", digests.ofDeclaration(method));
            }
            methods.put(method.name + method.desc, facts);
        }
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("access", node.access);
        facts.put("methods", methods);
        facts.put("superclass", node.superName);
        facts.put("interfaces", node.interfaces);
        if (digests != null) {
            facts.put("declaration", digests.ofDeclaration(node));
            facts.put("extras", digests.ofExtras());
            facts.put("source_file", node.sourceFile == null ? "" : node.sourceFile);
        }
        return facts;
    }

    private static String opcodes(MethodNode method) {
        StringBuilder letters = new StringBuilder();
        for (AbstractInsnNode node : method.instructions) {
            if (node.getOpcode() >= 0) {
                letters.append((char) ('0' + node.getOpcode()));
            }
        }
        return letters.toString();
    }

    private void addInstruction(AbstractInsnNode node) {
        int opcode = node.getOpcode();
        if (node instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) node;
            boolean isVirtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
            add(isVirtual ? "virtual_calls" : "direct_calls", call.owner + "." + call.name + call.desc);
        } else if (node instanceof FieldInsnNode) {
            add("used", ((FieldInsnNode) node).owner);
        } else if (node instanceof TypeInsnNode) {
            add(opcode == Opcodes.NEW ? "created" : "used", ((TypeInsnNode) node).desc);
        } else if (node instanceof LdcInsnNode) {
            addConstant(((LdcInsnNode) node).cst);
        } else if (node instanceof LineNumberNode) {
            add("lines", ((LineNumberNode) node).line);
        } else if (node instanceof InvokeDynamicInsnNode) {
            InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) node;
            // A lambda is an instance of its interface, whose default methods can then run.
            if (Type.getReturnType(site.desc).getSort() == Type.OBJECT) {
                add("created", Type.getReturnType(site.desc).getInternalName());
            }
            addConstant(site.bsm);
            for (Object argument : site.bsmArgs) {
                addConstant(argument);
            }
        }
    }

    private void addConstant(Object constant) {
        if (constant instanceof String) {
            add("strings", constant);
        } else if (constant instanceof Type && ((Type) constant).getSort() == Type.OBJECT) {
            add("strings", ((Type) constant).getClassName());
        } else if (constant instanceof ConstantDynamic) {
            ConstantDynamic dynamic = (ConstantDynamic) constant;
            addConstant(dynamic.getBootstrapMethod());
            for (int at = 0; at < dynamic.getBootstrapMethodArgumentCount(); at++) {
                addConstant(dynamic.getBootstrapMethodArgument(at));
            }
        } else if (constant instanceof Handle) {
            Handle handle = (Handle) constant;
            int tag = handle.getTag();
            add(tag == Opcodes.H_NEWINVOKESPECIAL ? "created" : "used", handle.getOwner());
            if (tag >= Opcodes.H_INVOKEVIRTUAL) {
                boolean isVirtual = tag == Opcodes.H_INVOKEVIRTUAL || tag == Opcodes.H_INVOKEINTERFACE;
                add(isVirtual ? "virtual_calls" : "direct_calls", handle.getOwner() + "." + handle.getName() + handle.getDesc());
            }
        }
    }

    private void add(String kind, Object value) {
        references.computeIfAbsent(kind, absent -> new LinkedHashSet<>()).add(value);
    }

    private static StringBuilder json(Object value, StringBuilder text) {
        String separator = "";
        if (value instanceof Map) {
            text.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                json(entry.getValue(), json(entry.getKey(), text.append(separator)).append(':'));
                separator = ",";
            }
            return text.append('}');
        }
        if (value instanceof Collection) {
            text.append('[');
            for (Object item : (Collection<?>) value) {
                json(item, text.append(separator));
                separator = ",";
            }
            return text.append(']');
        }
        if (!(value instanceof String)) {
            return text.append(value);
        }
        text.append('"');
        // A constant may hold half of a surrogate pair, which JSON's readers refuse.
        ((String) value).codePoints().forEach(point -> {
            if (point < ' ' || point == '"' || point == '\\') {
                text.append(point < 0x10 ? "\\u000" : "\\u00").append(Integer.toHexString(point));
            } else {
                text.appendCodePoint(Character.getType(point) == Character.SURROGATE ? '?' : point);
            }
        });
        return text.append('"');
    }
}
