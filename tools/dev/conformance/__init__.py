"""benchwhy beside plain JMH, on planted changes and on JMH's own samples."""
