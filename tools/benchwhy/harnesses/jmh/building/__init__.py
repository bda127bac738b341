"""From refs to JMH class paths."""
