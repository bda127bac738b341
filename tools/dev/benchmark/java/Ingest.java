package dev.benchwhy.sample;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A pipeline with several stages, in each of which a regression can be planted. */
public final class Ingest {
    private static final int FIELDS = 8;

    /** Shared by all threads, and never written after it is made. */
    public static final class Regions {
        private final Map<String, Integer> ids = new HashMap<>();

        public Regions() {
            for (int id = 0; id < 100; id++) {
                ids.put("region-" + id, id);
            }
        }

        int idOf(String name) {
            return ids.get(name);
        }
    }

    private final Regions regions;
    private long batches;

    public Ingest(Regions regions) {
        this.regions = regions;
    }

    public long process(String[] lines) {
        long sum = 0;
        for (String line : lines) {
            long[] fields = decode(line);
            byte[] encoded = encode(fields);
            sum += regions.idOf(region(fields)) + total(fields) + checksum(encoded) + digest(fields) + spread(encoded);
        }
        return sum + commit();
    }

    private static long[] decode(String line) {
        long[] fields = new long[FIELDS];
        int field = 0;
        for (int at = 0; at < line.length(); at++) {
            char letter = line.charAt(at);
            if (letter == ',') {
                field++;
            } else {
                fields[field] = fields[field] * 10 + digit(letter);
            }
        }
        return fields;
    }

    private static int digit(char letter) {
        return letter - '0';
    }

    private static byte[] encode(long[] fields) {
        byte[] buffer = new byte[64];
        int length = 0;
        for (long field : fields) {
            for (int shift = 0; shift < 32; shift += 8) {
                buffer[length++] = (byte) (field >>> shift);
            }
        }
        return Arrays.copyOf(buffer, length);
    }

    private static String region(long[] fields) {
        return "region-" + fields[0] % 100;
    }

    private static long total(long[] fields) {
        long total = 0;
        for (long field : fields) {
            total += field;
        }
        return total;
    }

    private static long checksum(byte[] bytes) {
        long sum = 1;
        for (int at = 0; at < 32; at++) {
            sum = (sum ^ bytes[at % bytes.length]) * 0x100000001b3L;
        }
        return sum;
    }

    /** The hottest method. */
    private static long digest(long[] fields) {
        long state = 0;
        for (int round = 0; round < 128; round++) {
            state = (state ^ state >>> 29 ^ fields[round % FIELDS]) * 0xbf58476d1ce4e5b9L;
        }
        return state;
    }

    private static int spread(byte[] bytes) {
        int sum = 0;
        for (byte each : bytes) {
            sum += weight(each);
        }
        return sum;
    }

    private static int weight(int value) {
        return value * 3 + 1;
    }

    private long commit() {
        return ++batches;
    }
}
