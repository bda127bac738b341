package shaded;

import org.openjdk.jmh.infra.Blackhole;

final class Kernels {
    static final class Portable implements Runnable {
        public void run() { Blackhole.consumeCPU(20); }
    }

    static final class Tuned implements Runnable {
        public void run() { Blackhole.consumeCPU(10); }
    }

    static int unused() {
        return 1;
    }
}
