package org.apache.maven.eventspy;

/** The part of Maven's class that CopyOnRead needs to compile. Maven supplies the real one. */
public abstract class AbstractEventSpy {
    public void onEvent(Object event) throws Exception {
    }
}
