"""Which of a project's changed methods the benchmarks run."""

from collections.abc import Sequence
from typing import Literal, Self, get_args

from msgspec import Struct, structs

# The best comes first.
Covered = Literal["runs", "may-run", "none"]


class ChangedMethod(Struct, frozen=True, omit_defaults=True):
    """An edited or added method, with all its overloads and lambdas that differ."""

    name: str
    reach: Covered
    file: str
    first_line: int | None = None
    last_line: int | None = None


class ChangeCoverage(Struct, frozen=True):
    """The changed methods, and the edited source files of which no benchmark has a class. Tests are left out."""

    methods: list[ChangedMethod] = []
    unbuilt_files: list[str] = []

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        """Return what some groups of cases cover together."""
        methods = (method for part in parts for method in part.methods)
        worst_first = sorted(methods, key=lambda method: -get_args(Covered).index(method.reach))
        best = {method.name: method for method in worst_first}
        unbuilt = [set(part.unbuilt_files) for part in parts]
        return cls([best[name] for name in sorted(best)], sorted(set.intersection(*unbuilt)) if parts else [])

    def doubted(self) -> Self:
        """Return this for a run in which a skipped case has changed, so that it may run any of the methods."""
        methods = [each if each.reach == "runs" else structs.replace(each, reach="may-run") for each in self.methods]
        return structs.replace(self, methods=methods)

    def names(self, reach: Covered) -> list[str]:
        """Return the methods that have one kind of reach."""
        return [method.name for method in self.methods if method.reach == reach]
