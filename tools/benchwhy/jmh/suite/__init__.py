"""The builds of both sides together, and the cases that they have."""
