"""The numbers that stand for the values of secret parameters. A number tells a value's place, and nothing of it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

# What version 0.2.0 stored in place of a secret.
OLD_DIGEST = re.compile(r"\*\*\*([0-9a-f]{8})")
# The owner of the parameters that a program is started with, whichever benchmarks it prints.
PROGRAM = ""


class Numbering:
    """Numbers values from 1, in the order in which they are declared, or else first seen.

    Only values that look alike once hidden are counted together. So a number does not depend on which other
    benchmarks a run selects, or on which of them a shard measures.
    """

    def __init__(self) -> None:
        self._declared: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
        self._seen: dict[object, dict[str, int]] = defaultdict(dict)

    def declare(self, benchmark: str, name: str, hidden: str, value: str) -> None:
        """Give a value the next number of its parameter, unless it has one."""
        numbers = self._declared[benchmark, name, hidden]
        numbers.setdefault(identity(value), len(numbers) + 1)

    def number(self, benchmark: str, hidden: Mapping[str, str], name: str, value: str) -> int:
        """Return the number of a value in a case, whose parameters without their secrets are `hidden`."""
        if benchmark == PROGRAM:
            self.declare(PROGRAM, name, hidden[name], value)
        declared = self._declared[benchmark, name, hidden[name]] or self._declared[PROGRAM, name, hidden[name]]
        if number := declared.get(identity(value)):
            return number
        seen = self._seen[benchmark, name, frozenset(hidden.items())]
        return seen.setdefault(identity(value), len(declared) + len(seen) + 1)

    def declared_numbers(self, name: str, value: str) -> list[int]:
        """Return the numbers that a value has in any benchmark that declares it."""
        tables = (numbers for (_, param, _), numbers in self._declared.items() if param == name)
        return sorted({numbers[identity(value)] for numbers in tables if identity(value) in numbers})


@cache
def identity(value: str) -> str:
    """Return a text that is the same for a value and for the digest that 0.2.0 stored of it. Never store it."""
    if stored := OLD_DIGEST.search(value):
        return stored[1]
    return hashlib.pbkdf2_hmac("sha256", value.encode(errors="replace"), b"benchwhy", 100_000, 4).hex()
