import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Prints a digest of each method's bytecode. bytecode.py is the other end.
 *
 * <p>Two digests are equal when the instructions, their operands, the jumps and the handlers are. Line numbers, the
 * order of the constant pool, and the numbers that a compiler gives to lambdas and anonymous classes play no part.
 */
public final class MethodDigests {
    private static final int MODIFIERS = Opcodes.ACC_SYNCHRONIZED | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE;
    private final Map<String, ClassNode> classes = new HashMap<>();
    private final Set<MethodNode> inProgress = new HashSet<>();
    private final ClassLoader loader;

    private MethodDigests(ClassLoader loader) {
        this.loader = loader;
    }

    /** The argument is a file with the class path on its first line, and a class's name on each other line. */
    public static void main(String[] arguments) throws Exception {
        List<String> lines = Files.readAllLines(Paths.get(arguments[0]), StandardCharsets.UTF_8);
        List<URL> classPath = new ArrayList<>();
        for (String entry : lines.get(0).split(File.pathSeparator)) {
            classPath.add(new File(entry).toURI().toURL());
        }
        MethodDigests digests = new MethodDigests(new URLClassLoader(classPath.toArray(new URL[0]), null));
        try (PrintStream out = new PrintStream(arguments[1], "UTF-8")) {
            for (String name : lines.subList(1, lines.size())) {
                ClassNode owner = digests.read(name.replace('.', '/'));
                for (MethodNode method : owner.methods) {
                    String source = owner.sourceFile == null ? "" : owner.sourceFile;
                    out.println(String.join("\t", name, method.name, source, digests.digest(method), lines(method)));
                }
            }
        }
    }

    /** A class that the class path lacks has no methods. */
    private ClassNode read(String name) throws IOException {
        if (!classes.containsKey(name)) {
            ClassNode node = new ClassNode();
            try (InputStream stream = loader.getResourceAsStream(name + ".class")) {
                if (stream != null) {
                    new ClassReader(stream).accept(node, ClassReader.SKIP_FRAMES);
                }
            }
            classes.put(name, node);
        }
        return classes.get(name);
    }

    private static String lines(MethodNode method) {
        StringJoiner lines = new StringJoiner(",");
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof LineNumberNode) {
                lines.add(String.valueOf(((LineNumberNode) node).line));
            }
        }
        return lines.toString();
    }

    private String digest(MethodNode method) throws Exception {
        if (!inProgress.add(method)) {
            return "recursive";
        }
        Map<Object, Integer> positions = new HashMap<>();
        List<AbstractInsnNode> instructions = new ArrayList<>();
        for (AbstractInsnNode node : method.instructions) {
            positions.put(node, instructions.size());
            if (node.getOpcode() >= 0) {
                instructions.add(node);
            }
        }
        List<Object> parts = new ArrayList<>(list(method.access & MODIFIERS, unnumbered(method.desc)));
        for (AbstractInsnNode node : instructions) {
            parts.add(list(node.getOpcode(), operands(node)));
        }
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            parts.add(list(block.start, block.end, block.handler, String.valueOf(block.type)));
        }
        byte[] text = spelled(parts, positions).getBytes(StandardCharsets.UTF_8);
        inProgress.remove(method);
        return new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(text)).toString(36);
    }

    private Object operands(AbstractInsnNode node) throws Exception {
        switch (node.getType()) {
            case AbstractInsnNode.INT_INSN:
                return ((IntInsnNode) node).operand;
            case AbstractInsnNode.VAR_INSN:
                return ((VarInsnNode) node).var;
            case AbstractInsnNode.TYPE_INSN:
                return unnumbered(((TypeInsnNode) node).desc);
            case AbstractInsnNode.FIELD_INSN:
                FieldInsnNode field = (FieldInsnNode) node;
                return list(unnumbered(field.owner), field.name, unnumbered(field.desc));
            case AbstractInsnNode.METHOD_INSN:
                MethodInsnNode call = (MethodInsnNode) node;
                return member(call.owner, call.name, call.desc);
            case AbstractInsnNode.INVOKE_DYNAMIC_INSN:
                InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) node;
                return list(site.name, unnumbered(site.desc), site.bsm, Arrays.asList(site.bsmArgs));
            case AbstractInsnNode.JUMP_INSN:
                return ((JumpInsnNode) node).label;
            case AbstractInsnNode.LDC_INSN:
                return ((LdcInsnNode) node).cst;
            case AbstractInsnNode.IINC_INSN:
                return list(((IincInsnNode) node).var, ((IincInsnNode) node).incr);
            case AbstractInsnNode.TABLESWITCH_INSN:
                TableSwitchInsnNode table = (TableSwitchInsnNode) node;
                return list(table.min, table.labels, table.dflt);
            case AbstractInsnNode.LOOKUPSWITCH_INSN:
                LookupSwitchInsnNode lookup = (LookupSwitchInsnNode) node;
                return list(lookup.keys, lookup.labels, lookup.dflt);
            case AbstractInsnNode.MULTIANEWARRAY_INSN:
                return list(unnumbered(((MultiANewArrayInsnNode) node).desc), ((MultiANewArrayInsnNode) node).dims);
            default:
                return "";
        }
    }

    /** A lambda or an accessor, whose name the compiler numbered, is known by its code. */
    private Object member(String owner, String name, String descriptor) throws Exception {
        if (name.matches(".*\\$\\d+.*")) {
            for (MethodNode method : read(owner).methods) {
                boolean isMade = (method.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_PRIVATE)) != 0;
                if (isMade && method.name.equals(name) && method.desc.equals(descriptor)) {
                    return digest(method);
                }
            }
        }
        return list(unnumbered(owner), name, unnumbered(descriptor));
    }

    /** Returns a text that differs for any two values that differ. A label is spelled as its instruction's place. */
    private String spelled(Object value, Map<Object, Integer> positions) throws Exception {
        if (value instanceof List) {
            StringJoiner parts = new StringJoiner(",", "[", "]");
            for (Object part : (List<?>) value) {
                parts.add(spelled(part, positions));
            }
            return parts.toString();
        }
        if (value instanceof Handle) {
            Handle handle = (Handle) value;
            return spelled(list(handle.getTag(), member(handle.getOwner(), handle.getName(), handle.getDesc())), positions);
        }
        String text = value instanceof LabelNode ? positions.get(value).toString() : value.toString();
        text = value instanceof Type || value instanceof ConstantDynamic ? unnumbered(text) : text;
        return value.getClass().getSimpleName() + text.length() + ":" + text;
    }

    private static String unnumbered(String type) {
        return type.replaceAll("\\$\\d+", "\\$");
    }

    private static List<Object> list(Object... parts) {
        return Arrays.asList(parts);
    }
}
