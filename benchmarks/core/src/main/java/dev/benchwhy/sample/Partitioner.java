package dev.benchwhy.sample;

/** Chooses the partition for a key. */
public final class Partitioner {
    private final int partitions;

    public Partitioner(int partitions) {
        this.partitions = partitions;
    }

    public int partition(byte[] key) {
        return (int) ((hash(key) >>> 1) % partitions);
    }

    /** 64-bit FNV-1a. */
    private static long hash(byte[] key) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : key) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }
}
