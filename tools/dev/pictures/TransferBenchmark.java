package dev.benchwhy.sample.bench;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Group;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Deadlocks, since its two threads lock the same accounts in opposite orders. */
@State(Scope.Group)
public class TransferBenchmark {
    private final Account checking = new Account();
    private final Account savings = new Account();

    @Benchmark
    @Group("both")
    public void save() {
        checking.send(savings);
    }

    @Benchmark
    @Group("both")
    public void spend() {
        savings.send(checking);
    }
}

class Account {
    private long balance;

    void send(Account to) {
        synchronized (this) {
            synchronized (to) {
                balance--;
                to.balance++;
            }
        }
    }
}
