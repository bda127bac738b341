"""Hangs that happened, which the watchdog explains, and deadlocks that could, which the agent in java/ finds."""
