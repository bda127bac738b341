package org.openjdk.jmh.runner;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * The pipes to benchwhy. A command is four longs; a reply is a length in bytes and that many bytes.
 *
 * <p>Numbers are packed by hand. Formatting or buffer classes would become hot between turns and
 * mix their type profiles into those of the benchmark, which may use the same classes.
 */
final class BenchwhyLink {
    private final FileInputStream orders;
    private final FileOutputStream replies;

    BenchwhyLink(String ordersPath, String repliesPath) throws IOException {
        orders = new FileInputStream(ordersPath);
        replies = new FileOutputStream(repliesPath);
    }

    long[] next() throws IOException {
        byte[] bytes = read(4 * Long.BYTES);
        long[] order = new long[4];
        for (int i = 0; i < bytes.length; i++) {
            order[i / Long.BYTES] = order[i / Long.BYTES] << 8 | bytes[i] & 0xff;
        }
        return order;
    }

    String text(long length) throws IOException {
        return new String(read(length), StandardCharsets.UTF_8);
    }

    void reply(double... values) throws IOException {
        byte[] frame = frame(values.length * Long.BYTES);
        for (int i = 0; i < values.length; i++) {
            put(frame, (i + 1) * Long.BYTES, Double.doubleToRawLongBits(values[i]));
        }
        replies.write(frame);
    }

    void reply(String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        byte[] frame = frame(bytes.length);
        System.arraycopy(bytes, 0, frame, Long.BYTES, bytes.length);
        replies.write(frame);
    }

    byte[] read(long length) throws IOException {
        byte[] bytes = new byte[(int) length];
        for (int at = 0; at < length; ) {
            int count = orders.read(bytes, at, bytes.length - at);
            if (count < 0) {
                // benchwhy is gone, and nobody is left to end this JVM.
                Runtime.getRuntime().halt(1);
            }
            at += count;
        }
        return bytes;
    }

    private static byte[] frame(int length) {
        byte[] frame = new byte[Long.BYTES + length];
        put(frame, 0, length);
        return frame;
    }

    private static void put(byte[] bytes, int at, long value) {
        for (int i = 0; i < Long.BYTES; i++) {
            bytes[at + i] = (byte) (value >>> 8 * (Long.BYTES - 1 - i));
        }
    }
}
