"""Errors and progress in the language that --lang names."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or else all of them."""
    choices = sorted(set(known))
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Known: {', '.join(choices)}." if choices else "There are none."
