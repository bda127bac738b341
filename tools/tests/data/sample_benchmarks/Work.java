package dev.benchwhy.sample.bench;

/** What the unusual benchmarks spend their time on. The branch "slower" edits the two fields. */
final class Work {
    static int times = 1;
    static boolean changed = false;
    private static long seed = 1;
    private static Long last;

    private Work() {
    }

    static long steady(int rounds) {
        long state = seed;
        for (int round = 0; round < rounds; round++) {
            state = (state ^ state >>> 29) * 0xbf58476d1ce4e5b9L;
        }
        return state;
    }

    /** Unless it is told otherwise, C2 books the loops that it compiles beside this to this. */
    static long boxed() {
        last = seed + 1000;
        return last;
    }

    static long planted(int rounds) {
        long state = seed;
        for (int round = 0; round < rounds * times; round++) {
            state = (state ^ state >>> 31) * 0x94d049bb133111ebL;
        }
        return state;
    }
}
