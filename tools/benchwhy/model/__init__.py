"""Stored and reported types."""
