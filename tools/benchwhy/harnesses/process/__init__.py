"""Harnesses whose benchmarks are processes that time themselves."""
