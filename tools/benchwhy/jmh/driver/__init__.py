"""The JVMs of a case: their commands, and the pipe to the small Java classes in java/."""
