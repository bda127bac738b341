"""From the profiles of forks to the methods, calls and compiler decisions behind a difference."""
