package dev.benchwhy.sample;

/** Hands rows from one producer to a consumer thread. */
public interface Channel {
    /** Blocks while the channel is full. */
    void send(Row row) throws InterruptedException;

    /** The number of rows that the consumer has taken. */
    long received();

    void close() throws InterruptedException;
}
