"""Helpers that the tests share."""

from pathlib import Path

TESTS = Path(__file__).parents[1]
DATA = TESTS / "data"
