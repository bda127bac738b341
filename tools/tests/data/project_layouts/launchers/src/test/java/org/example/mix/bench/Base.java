package org.example.mix.bench;

import org.openjdk.jmh.runner.options.*;

public abstract class Base {
    protected ChainedOptionsBuilder options() {
        return new OptionsBuilder().include(getClass().getSimpleName()).jvmArgs("-Dfrom=" + getClass().getSimpleName());
    }
}
