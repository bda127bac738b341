package org.example.mix;

/** A test makes a copy for JDK 9 that is versioned. */
public final class Release {
    public static boolean isVersioned() {
        return false;
    }
}
