"""The build tools, one module for each, and what Maven's needs."""
