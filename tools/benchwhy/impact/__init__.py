"""Change impact analysis: what differs between two builds, and which of it a benchmark can run or read."""
