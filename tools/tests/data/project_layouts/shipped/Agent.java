package org.example.mix;

public final class Agent {
    public static void premain(String name) {
        System.setProperty("agent." + name, "started");
    }
}
