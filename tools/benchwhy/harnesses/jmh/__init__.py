"""Measuring with stock JMH, whose forks are driven through the small Java classes in java/."""
