"""The sides of a run as the user names them: each is a ref with a variant."""

import shlex
from dataclasses import dataclass, field

from benchwhy.system.jdk import Jdk


@dataclass(frozen=True)
class Variant:
    """The options of one side: a JDK, JVM flags and variables for its forks, and properties for its build.

    A side may also run a `benchmark` of its own, or its own `params`.
    """

    jdk: Jdk | None = None
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)
    benchmark: str | None = None
    params: dict[str, str] = field(default_factory=dict)

    @property
    def chooses_case(self) -> bool:
        """Whether the side has a method or a parameter's value of its own."""
        return bool(self.benchmark or self.params)

    def __bool__(self) -> bool:
        return bool(str(self))

    def __str__(self) -> str:
        assignments = (*self.env.items(), *self.properties.items(), *self.params.items())
        words = shlex.join([*self.flags, *(f"{name}={value}" for name, value in assignments)])
        return " ".join(filter(None, [self.benchmark, f"JDK {self.jdk.version}" if self.jdk else "", words]))


@dataclass(frozen=True)
class Ref:
    """A commit, branch or tag, a pull request, or a jar that is built already. None of them means the working tree.

    A base with `overlay` gets the head's benchmarks.
    """

    name: str | None = None
    pull_request: int | None = None
    jar: str | None = None
    variant: Variant = field(default_factory=Variant)
    overlay: bool = False
    same_as_head: bool = False

    def describe(self, name: str) -> str:
        """Return a side's name, given the name of its source."""
        return f"{name} with {self.variant}" if self.variant else name
