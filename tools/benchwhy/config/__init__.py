"""Settings and flags, checked and resolved."""
