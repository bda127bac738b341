package dev.benchwhy.sample;

import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import com.lmax.disruptor.util.DaemonThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/** A channel over the LMAX Disruptor's ring buffer. */
public final class DisruptorChannel implements Channel {
    private static final class Slot {
        Row row;
    }

    private final Disruptor<Slot> disruptor;
    private final AtomicLong received = new AtomicLong();

    /** The capacity must be a power of two. */
    public DisruptorChannel(int capacity) {
        disruptor = new Disruptor<>(
                Slot::new, capacity, DaemonThreadFactory.INSTANCE, ProducerType.SINGLE, new BlockingWaitStrategy());
        disruptor.handleEventsWith((slot, sequence, endOfBatch) -> {
            slot.row = null;
            received.lazySet(sequence + 1);
        });
        disruptor.start();
    }

    @Override
    public void send(Row row) {
        disruptor.publishEvent((slot, sequence, sent) -> slot.row = sent, row);
    }

    @Override
    public long received() {
        return received.get();
    }

    @Override
    public void close() {
        disruptor.shutdown();
    }
}
