"""The names of Go's benchmarks: their parameters, and the number of CPUs at their end.

Go adds `-8` for 8 CPUs and nothing for one, so `SHA-256` alone cannot tell. But a process runs every benchmark on
the same numbers of CPUs, and a function's own name has no hyphen.
"""

import re
from collections.abc import Collection

from benchwhy.formats.result import UnreadableError

_SUFFIXED = re.compile(r"(.+)-([2-9]|[1-9]\d{1,3})")
# A number from here up is taken for CPUs only where a function's name has it too.
_UNLIKELY_CPUS = 256


def identify(package: str, name: str) -> tuple[str, dict[str, str]]:
    """Split a name that has no GOMAXPROCS into the benchmark and its parameters. A bare number is `arg`."""
    benchmark, *parts = name.split("/")
    params: dict[str, str] = {}
    for part in parts:
        key, equals, value = part.partition("=")
        if equals and key and key not in params:
            params[key] = value
        elif re.fullmatch(r"\d+([kKMG]i?B?)?", part) and "arg" not in params:
            params["arg"] = part
        else:
            benchmark += f"/{part}"
    return f"{package}.{benchmark}" if package else benchmark, params


class ProcessNames:
    """The names of one process's results, each with its line number. `known` are names that have no CPU suffix."""

    def __init__(self, lines: dict[str, int], known: Collection[str] = ()) -> None:
        self._lines, self._known = lines, known
        suffixed = {name: (parts[1], int(parts[2])) for name in lines if (parts := _SUFFIXED.fullmatch(name))}
        self._cpus = {cpus for name, (_, cpus) in suffixed.items() if "/" not in name}
        stems = {stem for stem, _ in suffixed.values()}
        self._has_one_cpu = len(suffixed) < len(lines) or not stems.isdisjoint(lines)
        if self._has_one_cpu:
            stems = {name for name in lines if name not in suffixed or suffixed[name][0] not in lines}
        numbers = {cpus for _, cpus in suffixed.values()}
        likely = (cpus for cpus in numbers if cpus < _UNLIKELY_CPUS)
        shared = {cpus for cpus in likely if all(f"{stem}-{cpus}" in lines for stem in stems)}
        # With nothing else to go by, size-8 and size-64 are two sizes, and not a -cpu list that lacks 1.
        is_cpu_list = all(stem[-1].isdigit() for stem in stems) and shared == numbers
        if self._has_one_cpu or len(numbers) == 1 or is_cpu_list:
            self._cpus |= shared

    def split(self, name: str) -> tuple[str, int]:
        """Return a name without its number of CPUs, and that number."""
        parts = _SUFFIXED.fullmatch(name)
        if parts is None or name in self._known:
            return name, 1
        stem, cpus = parts[1], int(parts[2])
        if stem in self._known or "/" not in name:
            return stem, cpus
        if cpus not in self._cpus or (self._has_one_cpu and stem not in self._lines):
            return name, 1
        if self._has_one_cpu and name in self._lines and f"{name}-{cpus}" in self._lines:
            raise UnreadableError(
                self._lines[name],
                "{name} is both a benchmark and {stem} on {cpus} CPUs. Give each -cpu value its own `go test`.",
                name=name,
                stem=stem,
                cpus=cpus,
            )
        return stem, cpus
