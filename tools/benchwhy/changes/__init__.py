"""The files, classes and methods that differ between two builds."""
