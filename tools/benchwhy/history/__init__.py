"""Runs that are kept by commit: their files, the lines that they make, and where those go."""
