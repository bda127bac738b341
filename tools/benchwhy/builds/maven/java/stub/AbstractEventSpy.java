package org.apache.maven.eventspy;

/** The part of Maven's class that the extension needs to compile. Maven supplies the real one. */
public abstract class AbstractEventSpy {
    public void onEvent(Object event) throws Exception {
    }
}
