"""Benchmarks of stock JMH, from their build to the explanation of a difference."""
