package mill;

import org.openjdk.jmh.infra.Blackhole;

/** The code under test. The compiler copies the constant, so a change to it changes each method. */
public final class Mill {
    private Mill() {
    }

    private static final class Costs {
        static final int STEP = 100;
    }

    public static void grind(int sacks) {
        Blackhole.consumeCPU(sacks * Costs.STEP);
    }

    public static void grind(String[] grains) {
        Blackhole.consumeCPU(grains.length * Costs.STEP);
    }

    public static void sift(int sacks) {
        if (sacks < 0) {
            spill();
        }
        Blackhole.consumeCPU(sacks * Costs.STEP);
    }

    public static void spill() {
        Blackhole.consumeCPU(Costs.STEP);
    }

    public static void pack() {
        Blackhole.consumeCPU(Costs.STEP);
    }

    public static void unused() {
        Blackhole.consumeCPU(Costs.STEP);
    }

    public static void label() { }
}
