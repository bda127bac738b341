"""Class paths and stack frames."""
