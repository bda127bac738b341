"""Stock JMH, driven from outside by the small Java classes in java/."""
