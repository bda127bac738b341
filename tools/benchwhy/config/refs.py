"""The sides of a run as the user names them: each is a ref with a variant."""

import shlex
from dataclasses import dataclass, field

from benchwhy.system.jdk import Jdk


@dataclass(frozen=True)
class Variant:
    """The options of one side: a JDK, JVM flags and variables for its forks, and properties for its build."""

    jdk: Jdk | None = None
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(str(self))

    def __str__(self) -> str:
        assigned = [f"{name}={value}" for name, value in (*self.env.items(), *self.properties.items())]
        return " ".join([f"JDK {self.jdk.version}" if self.jdk else "", shlex.join(self.flags + assigned)]).strip()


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
