package org.example.agent;

public final class Agent {
    public static void premain(String arguments) {
        System.setProperty("mix.times", "1");
    }
}
