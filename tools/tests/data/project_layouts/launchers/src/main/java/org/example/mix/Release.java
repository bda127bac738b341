package org.example.mix;

public final class Release {
    public static int weight() {
        return 1;
    }
}
