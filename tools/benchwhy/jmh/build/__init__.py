"""Building the JMH class path of each ref."""
