package org.apache.maven.eventspy;

import java.util.Map;

/** What the extension needs of Maven's interface in order to compile. It is not in the jar. */
public interface EventSpy {
    interface Context {
        Map<String, Object> getData();
    }
}
