package org.example.mix;

public class InMemory extends Contract {
    @Override
    protected Object fetch() {
        return this;
    }
}
