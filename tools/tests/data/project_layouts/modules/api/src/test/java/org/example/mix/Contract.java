package org.example.mix;

import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public abstract class Contract {
    protected abstract Object fetch();

    @Benchmark
    public Object get() {
        return fetch();
    }
}
