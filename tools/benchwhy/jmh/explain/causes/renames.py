"""Matching a method that only the base has with one that only the head has, on the evidence of their code."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from benchwhy.jvm.stacks import simple_name

_LEAST_LIKENESS = 0.75
# Shorter methods, such as getters, look alike whatever they do.
_FEWEST_TOKENS = 10


def match(removed: Mapping[str, Sequence[str]], added: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return the new name of each renamed or moved method. Each is given as its instructions and operands."""
    likenesses = [
        (SequenceMatcher(None, old_code, new_code, autojunk=False).ratio(), old, new)
        for old, old_code in removed.items()
        for new, new_code in added.items()
        if simple_name(old) == simple_name(new) or min(len(old_code), len(new_code)) >= _FEWEST_TOKENS
    ]
    new_names: dict[str, str] = {}
    for likeness, old, new in sorted(likenesses, reverse=True):
        if likeness >= _LEAST_LIKENESS and old not in new_names and new not in new_names.values():
            new_names[old] = new
    return new_names
