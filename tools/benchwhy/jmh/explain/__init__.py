"""JMH forks under a profiler."""
