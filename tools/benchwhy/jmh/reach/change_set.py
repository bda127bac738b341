"""All that differs between two builds on the JVM: code, resources and files."""

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

from benchwhy.changes.code_changes import CodeChanges, owner_of

_GENERATED = re.compile(r"(^|/)(jmh_)?generated/[^/]*_jmh")


def is_generated(name: str) -> bool:
    """Tell whether a class or a method is among those that JMH generates around a benchmark."""
    return _GENERATED.search(owner_of(name)) is not None


@dataclass(frozen=True)
class Changes:
    """The differences. `files` are paths in the build's folder, and `data` are those of them that may be data."""

    code: CodeChanges
    resources: Set[str]
    files: Set[str]
    data: Set[str]

    def __bool__(self) -> bool:
        return bool(self.code or self.resources or self.data)

    @cached_property
    def changed_classes(self) -> set[str]:
        """Every class that has a change."""
        return self.code.owners

    @cached_property
    def changed_methods(self) -> set[str]:
        """Every method that was edited, added, removed or declared otherwise."""
        return self.code.methods | self.code.members
