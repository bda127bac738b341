package dev.benchwhy.sample;

import java.util.HashMap;
import java.util.Map;

/** Reads lines of the form {@code name=value;name=value}. */
public final class LineParser {
    public Map<String, String> parse(String line) {
        Map<String, String> fields = new HashMap<>();
        for (String field : line.split(";")) {
            int equals = field.indexOf('=');
            if (equals < 0) {
                throw new IllegalArgumentException("No value in field: " + field);
            }
            fields.put(field.substring(0, equals), field.substring(equals + 1));
        }
        return fields;
    }
}
