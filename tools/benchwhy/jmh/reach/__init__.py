"""Which JMH cases a change reaches."""
