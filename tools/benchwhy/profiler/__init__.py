"""Getting async-profiler, recording with it and with JMH's profilers, and reading the recordings."""
