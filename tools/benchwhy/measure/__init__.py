"""The parts of measuring that know no harness: the scheduler, and metrics from result files."""
