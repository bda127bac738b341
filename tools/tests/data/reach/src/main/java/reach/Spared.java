package reach;

import java.util.*;
import java.util.function.*;
import org.openjdk.jmh.annotations.*;
«¦

// Every line below moves.
»
/** Benchmarks whose classes differ in their bytes, and which no change reaches. */
public class Spared {
    static int unused() { return «1¦2»; }
    int size() { return «1¦2»; }
    «¦static int added() { return 3; }»

    // none
    public static class Moved {
        @Benchmark public int run() { return Integer.parseInt("12"); }
    }

    // none
    public static class Renumbered {
        «¦static Object first() { Runnable early = () -> { }; return new Object() { public String toString() { return "new"; } }; }»
        @Benchmark public int run() {
            IntSupplier lambda = () -> 7;
            return lambda.getAsInt() + new IntSupplier() { public int getAsInt() { return 8; } }.getAsInt();
        }
    }

    // none
    public static class Neighbour {
        static int other() { return «"a"¦"b"».length(); }
        @Benchmark public int run() { return "constant".hashCode(); }
    }

    // none
    public static class Stamp {
        @Benchmark public Object run() { return Stamp.class.getResource("stamp.properties"); }
    }

    // none
    @State(Scope.Benchmark)
    public static class Choice {
        static class Plain implements IntSupplier { public int getAsInt() { return 1; } }
        static class Edited implements IntSupplier { public int getAsInt() { return «1¦2»; } }
        @Param("plain") public String kind;
        IntSupplier chosen;
        @Setup public void choose() { chosen = kind.equals("plain") ? new Plain() : new Edited(); }
        @Benchmark public int run() { return chosen.getAsInt(); }
    }
}
