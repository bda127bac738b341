"""All that differs between two builds on the JVM: code, resources and files."""

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from benchwhy.changes.code_changes import CodeChanges, owner_of, signature_of
from benchwhy.changes.labels import method_label

_GENERATED = re.compile(r"(^|/)(jmh_)?generated/[^/]*_jmh")
_GENERATED_OR_ANONYMOUS = re.compile(r"jmh_generated/|\$\d")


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

    def unreached(self, reached: Set[str], edited: Set[str] | None) -> list[str]:
        """Return the changed and added methods of the `edited` sources that are neither reached nor newly called."""
        changed = self.code.methods | self.code.new_calls.keys()
        left = changed - reached
        called = set(reached)
        while called:
            signatures = {signature for method in called for signature in self.code.new_calls.get(method, ())}
            called = {method for method in left if signature_of(method) in signatures}
            left -= called
        own = {method for method in left if not _GENERATED_OR_ANONYMOUS.search(owner_of(method))}
        if edited is not None:
            file_names = {PurePosixPath(path).name for path in edited}
            own = {method for method in own if self.code.source_files[owner_of(method)] in file_names}
        return sorted(set(map(method_label, own)) - set(map(method_label, changed - left)))
