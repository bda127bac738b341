package dev.benchwhy.sample.bench;

import dev.benchwhy.sample.Channel;
import dev.benchwhy.sample.DisruptorChannel;
import dev.benchwhy.sample.QueueChannel;
import dev.benchwhy.sample.Row;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Rows handed from the benchmark's thread to a consumer thread. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@OperationsPerInvocation(HandOffBenchmark.BATCH)
public class HandOffBenchmark {
    static final int BATCH = 4096;
    private static final int CAPACITY = 1024;

    @State(Scope.Thread)
    public abstract static class Pipe {
        private Channel channel;
        private long sent;

        abstract Channel open();

        @Setup
        public void start() {
            channel = open();
        }

        @TearDown
        public void stop() throws InterruptedException {
            channel.close();
        }

        /** Waits for the consumer, so that no work is left over for the time between iterations. */
        long sendBatch() throws InterruptedException {
            for (int i = 0; i < BATCH; i++) {
                channel.send(new Row(sent++, "orders"));
            }
            while (channel.received() < sent) {
                Thread.yield();
            }
            return sent;
        }
    }

    public static class QueuePipe extends Pipe {
        @Override
        Channel open() {
            return new QueueChannel(CAPACITY);
        }
    }

    public static class DisruptorPipe extends Pipe {
        @Override
        Channel open() {
            return new DisruptorChannel(CAPACITY);
        }
    }

    @Benchmark
    public long blockingQueue(QueuePipe pipe) throws InterruptedException {
        return pipe.sendBatch();
    }

    @Benchmark
    public long disruptor(DisruptorPipe pipe) throws InterruptedException {
        return pipe.sendBatch();
    }
}
