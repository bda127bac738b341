import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Digests of methods' bytecode, and of what classes and methods declare.
 *
 * <p>Two methods' digests are equal when the instructions, their operands, the jumps and the handlers are. Line numbers,
 * the order of the constant pool, and the numbers that a compiler gives to lambdas and anonymous classes play no part.
 */
final class Digests {
    private static final int MODIFIERS = Opcodes.ACC_SYNCHRONIZED | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE;
    /** ASM keeps flags of its own in the higher bits. */
    private static final int CLASS_FILE_FLAGS = 0xFFFF;
    /** What only debuggers and compilers read. */
    private static final List<String> HARMLESS = Arrays.asList("sourceFile", "sourceDebug", "ScalaInlineInfo", "TASTY");
    /** What the JVM ignores, but a library that reads class files may not. */
    private static final Pattern EXTRAS = Pattern.compile("invisible.*|localVariables|visibleLocalVariableAnnotations");
    private static final List<String> OF_CODE = Arrays.asList(
            "access", "name", "desc", "instructions", "tryCatchBlocks", "maxStack", "maxLocals");
    /** A nested class has digests of its own. */
    private static final List<String> OF_OTHER_DIGESTS = Arrays.asList("access", "name", "methods", "innerClasses", "nestMembers");
    private static final List<String> MAY_BE_NUMBERED = Arrays.asList("desc", "outerClass", "outerMethod", "outerMethodDesc");
    private final Map<String, ClassNode> classes = new HashMap<>();
    private final Set<MethodNode> inProgress = new HashSet<>();
    private final List<Object> extras = new ArrayList<>();
    private final ClassLoader loader;
    private final Pattern hiddenName;
    /** The numbered classes that the latest method names, in order, which its digest does not tell apart. */
    final List<String> numbered = new ArrayList<>();

    /** The name of the class `hidden`, and that of its top-level class, play no part. It may be null. */
    Digests(ClassLoader loader, String hidden) {
        this.loader = loader;
        this.hiddenName = hidden == null ? null : nameOf(hidden);
    }

    private static Pattern nameOf(String type) {
        String topLevel = type.split("\\$", 2)[0];
        return Pattern.compile("(" + Pattern.quote(unnumbered(type)) + "|" + Pattern.quote(topLevel) + ")(?![\\w/])");
    }

    String ofCode(MethodNode method) throws Exception {
        numbered.clear();
        return digest(method);
    }

    /** A method without its name, its descriptor and its code. */
    String ofDeclaration(MethodNode method) throws Exception {
        return hash(spelled(list(method.access & CLASS_FILE_FLAGS & ~Opcodes.ACC_SYNCHRONIZED, fields(method, OF_CODE)), null));
    }

    /** A class without its name and its methods. A nested class has its own modifiers in the list of inner classes. */
    String ofDeclaration(ClassNode node) throws Exception {
        List<Object> parts = new ArrayList<>(list(node.access & CLASS_FILE_FLAGS, fields(node, OF_OTHER_DIGESTS)));
        node.innerClasses.stream().filter(inner -> inner.name.equals(node.name)).forEach(inner -> parts.add(inner.access));
        node.innerClasses.stream().filter(inner -> node.name.equals(inner.outerName))
                .forEach(inner -> extras.add(inner.innerName));
        node.methods.stream().filter(method -> (method.access & Opcodes.ACC_SYNTHETIC) == 0)
                .forEach(method -> extras.add(method.name));
        return hash(spelled(parts, null));
    }

    /** The names of variables, the invisible annotations and the order of the members, in the declarations so far. */
    String ofExtras() throws Exception {
        return hash(spelled(extras, null));
    }

    /** Returns all that one of ASM's nodes holds, but for some fields and for what is known not to matter. */
    private Object fields(Object node, List<String> leftOut) throws Exception {
        Map<String, Object> parts = new TreeMap<>();
        for (Field field : node.getClass().getFields()) {
            String name = field.getName();
            Object value = field.get(node);
            if (EXTRAS.matcher(name).matches()) {
                extras.add(values(value));
            } else if (!(leftOut.contains(name) || HARMLESS.contains(name))) {
                parts.put(name, value instanceof String && MAY_BE_NUMBERED.contains(name) ? unnumbered((String) value) : values(value));
            }
        }
        return new ArrayList<>(parts.values());
    }

    /** Returns a part of a class as nested lists. */
    private Object values(Object value) throws Exception {
        if (value instanceof Attribute) {
            Attribute attribute = (Attribute) value;
            boolean isHarmless = HARMLESS.contains(attribute.type);
            return isHarmless ? "" : attribute.type + Arrays.toString(Attribute.write(attribute, null, null, 0, -1, -1));
        }
        if (value != null && value.getClass().getPackage() == ClassNode.class.getPackage()) {
            return fields(value, Collections.emptyList());
        }
        if (!(value instanceof List || value instanceof Object[])) {
            return String.valueOf(value);
        }
        List<Object> parts = new ArrayList<>();
        for (Object part : value instanceof List ? (List<?>) value : Arrays.asList((Object[]) value)) {
            parts.add(values(part));
        }
        return parts;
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
        String text = spelled(parts, positions);
        inProgress.remove(method);
        return hash(text);
    }

    private static String hash(String text) throws Exception {
        return new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8))).toString(36);
    }

    private Object operands(AbstractInsnNode node) throws Exception {
        switch (node.getType()) {
            case AbstractInsnNode.INT_INSN:
                return ((IntInsnNode) node).operand;
            case AbstractInsnNode.VAR_INSN:
                return ((VarInsnNode) node).var;
            case AbstractInsnNode.TYPE_INSN:
                return noted(((TypeInsnNode) node).desc);
            case AbstractInsnNode.FIELD_INSN:
                FieldInsnNode field = (FieldInsnNode) node;
                return list(noted(field.owner), field.name, unnumbered(field.desc));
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
                    return list(noted(owner), digest(method));
                }
            }
        }
        return list(noted(owner), name, unnumbered(descriptor));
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
        text = hiddenName == null ? text : hiddenName.matcher(text).replaceAll("?");
        return value.getClass().getSimpleName() + text.length() + ":" + text;
    }

    private String noted(String type) {
        String plain = unnumbered(type);
        if (!plain.equals(type)) {
            numbered.add(type);
        }
        return plain;
    }

    private static String unnumbered(String type) {
        return type.replaceAll("\\$\\d+", "\\$");
    }

    private static List<Object> list(Object... parts) {
        return Arrays.asList(parts);
    }
}
