"""Builds docs/LANGUAGE/*.md into a site, unless the checks find a fault."""
