"""What benchwhy's developers run. None of it is in the wheel."""
