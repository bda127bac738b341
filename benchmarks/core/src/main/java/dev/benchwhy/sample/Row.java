package dev.benchwhy.sample;

/** One record on its way from a source to a sink. */
public final class Row {
    private final long offset;
    private final String key;

    public Row(long offset, String key) {
        this.offset = offset;
        this.key = key;
    }

    public long offset() {
        return offset;
    }

    public String key() {
        return key;
    }
}
