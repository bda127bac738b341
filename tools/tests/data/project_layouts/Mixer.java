package org.example.mix;

/** The code under test. Its cost is a product of a constant, a property and a variable. */
public final class Mixer {
    private static final int TIMES = 1;
    private static final int ROUNDS = 2000 * TIMES * Integer.getInteger("mix.times", 1)
            * Integer.parseInt(System.getenv().getOrDefault("MIX_TIMES", "1"));

    private Mixer() {
    }

    public static long mix(long state) {
        for (int round = 0; round < ROUNDS; round++) {
            state = (state ^ state >>> 29) * 0xbf58476d1ce4e5b9L;
        }
        return state;
    }
}
