package dev.benchwhy.sample;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A channel over a bounded blocking queue. */
public final class QueueChannel implements Channel {
    private final BlockingQueue<Row> queue;
    private final AtomicLong received = new AtomicLong();
    private final Thread consumer = new Thread(this::drain, "queue-consumer");

    public QueueChannel(int capacity) {
        queue = new ArrayBlockingQueue<>(capacity);
        consumer.setDaemon(true);
        consumer.start();
    }

    @Override
    public void send(Row row) throws InterruptedException {
        queue.put(row);
    }

    @Override
    public long received() {
        return received.get();
    }

    @Override
    public void close() throws InterruptedException {
        consumer.interrupt();
        consumer.join();
    }

    private void drain() {
        try {
            for (long count = 1; ; count++) {
                queue.take();
                received.lazySet(count);
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }
}
