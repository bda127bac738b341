"""Processes, signals, downloads, the cache, JDKs and redaction."""
