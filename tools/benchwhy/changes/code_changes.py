"""The classes and methods that differ between two class paths, apart from lines and a compiler's numbering."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace

from benchwhy.changes.bytecode import PRIVATE, SYNTHETIC, Classes, ClassFacts, MethodFacts
from benchwhy.jvm.stacks import method_of

_NUMBERED = re.compile(r"\$\d")
_INITIALISER = "<clinit>()V"


@dataclass
class CodeChanges:
    """The differences, by the base's names. A method is named as `owner.signature`."""

    methods: set[str] = field(default_factory=set)  # Their code or declaration differs, or they were removed.
    # Methods that were added, removed or declared otherwise, so that a call may now arrive elsewhere.
    members: set[str] = field(default_factory=set)
    # Classes that were added or removed, or whose fields, supertypes, modifiers, annotations or initialiser differ.
    classes: set[str] = field(default_factory=set)
    extras: set[str] = field(default_factory=set)  # Classes that differ for a library which reads their files.
    source_files: dict[str, str] = field(default_factory=dict)  # The source file of each changed class.
    # What each changed or added method calls in the head.
    new_calls: dict[str, set[str]] = field(default_factory=dict)
    lines: dict[str, tuple[int, ...]] = field(default_factory=dict)  # Those of each changed or added method.
    deleted: set[str] = field(default_factory=set)  # The changed methods and classes that the head lacks.
    signatures: dict[str, set[str]] = field(default_factory=dict)  # Those of each changed class, on either side.

    def __bool__(self) -> bool:
        return bool(self.methods or self.members or self.classes or self.extras)

    @property
    def owners(self) -> set[str]:
        """Every class that has a change."""
        return self.classes | {owner_of(method) for method in self.methods | self.members}

    def without(self, is_left_out: Callable[[str], bool]) -> "CodeChanges":
        """Return the changes but for some methods and classes."""
        return replace(
            self,
            methods={name for name in self.methods if not is_left_out(name)},
            members={name for name in self.members if not is_left_out(name)},
            classes={name for name in self.classes if not is_left_out(name)},
            extras={name for name in self.extras if not is_left_out(name)},
            new_calls={name: calls for name, calls in self.new_calls.items() if not is_left_out(name)},
        )


def owner_of(method: str) -> str:
    """Return a method's class."""
    return method.partition(".")[0]


def signature_of(method: str) -> str:
    """Return a method's name and descriptor."""
    return method.partition(".")[2]


def with_nested(differing: Iterable[str], all_names: Iterable[str]) -> set[str]:
    """Add the classes that share a top-level class with one that differs, since their numbering is common."""
    tops = {name.partition("$")[0] for name in differing}
    return {name for name in all_names if name.partition("$")[0] in tops}


def read(classes: Classes, names: Set[str]) -> dict[str, ClassFacts]:
    """Return those of some classes that a side has, with all that it takes to compare them."""
    return {name: facts for name in sorted(names) if (facts := classes.read(name, "digests"))}


def between(old: Mapping[str, ClassFacts], new: Mapping[str, ClassFacts]) -> CodeChanges:
    """Compare the classes of two sides."""
    changes = CodeChanges()
    counterparts = counterparts_of(old, new)
    for name, facts in old.items():
        if other := new.get(counterparts[name]):
            _compare(name, facts, other, counterparts, changes)
            changes.signatures[name] = {*facts.methods, *other.methods}
            changes.deleted |= _deleted_methods(name, facts, other)
        else:
            changes.classes.add(name)
            changes.deleted.add(name)
    for name in new.keys() - counterparts.values():
        # A new anonymous class can take the number of one that has moved. Only changed code makes it.
        if name not in old:
            changes.classes.add(name)
        changes.new_calls |= {
            f"{name}.{signature}": set(method.calls) for signature, method in new[name].methods.items()
        }
    for name in changes.methods | changes.new_calls.keys():
        sides = (side[owner_of(name)].methods for side in (new, old) if owner_of(name) in side)
        changes.lines[name] = next(
            methods[signature_of(name)].lines for methods in sides if signature_of(name) in methods
        )
    changes.source_files = {name: facts.source_file for name, facts in {**new, **old}.items()}
    return changes


def edited_methods(own: Mapping[str, ClassFacts], other: Mapping[str, ClassFacts]) -> set[str]:
    """Return the methods of either side that the other lacks, or has with other code or another declaration."""
    changes = between(own, other)
    missing_classes = changes.deleted & own.keys()
    return changes.methods | {f"{name}.{signature}" for name in missing_classes for signature in own[name].methods}


def redeclared_classes(old: Mapping[str, ClassFacts], new: Mapping[str, ClassFacts]) -> set[str]:
    """Return the classes of both sides whose fields, supertypes, modifiers or annotations differ."""
    pairs = ((name, new.get(counterpart)) for name, counterpart in counterparts_of(old, new).items())
    return {name for name, other in pairs if other and other.declaration != old[name].declaration}


def is_among(method: MethodFacts, others: Iterable[MethodFacts]) -> bool:
    """Tell whether some methods, whatever their names, have one with the same code and declaration."""
    return any(other.digest == method.digest and other.declaration == method.declaration for other in others)


def counterparts_of(old: Mapping[str, ClassFacts], new: Mapping[str, ClassFacts]) -> dict[str, str]:
    """Return each class's name in the head. An anonymous class is known by the unchanged code that refers to it."""
    matched = {name: name for name in old if not _NUMBERED.search(name)}
    pending = list(matched)
    for name in pending:
        others = new[matched[name]].methods if matched[name] in new else {}
        for signature, method in old[name].methods.items():
            if (other := _same_code(signature, method, others)) is not None:
                for anonymous, renumbered in zip(method.numbered, other.numbered, strict=False):
                    if anonymous in old and anonymous not in matched:
                        matched[anonymous] = renumbered
                        pending.append(anonymous)
    return {name: matched.get(name, name) for name in old}


def _compare(
    name: str, old: ClassFacts, new: ClassFacts, counterparts: Mapping[str, str], changes: CodeChanges
) -> None:
    if old.declaration != new.declaration or (_INITIALISER in old.methods) != (_INITIALISER in new.methods):
        changes.classes.add(name)
    if old.extras != new.extras:
        changes.extras.add(name)
    for signature, method in old.methods.items():
        full_name = f"{name}.{signature}"
        other = _same_code(signature, method, new.methods)
        if other is None or other.numbered != tuple(counterparts.get(each, each) for each in method.numbered):
            changes.methods.add(full_name)
        if _is_numbered(signature, method):
            continue
        if (other := new.methods.get(signature)) is None or other.declaration != method.declaration:
            changes.methods.add(full_name)
            changes.members.add(full_name)
    for signature, method in new.methods.items():
        full_name = f"{name}.{signature}"
        if signature not in old.methods and not _is_numbered(signature, method):
            changes.members.add(full_name)
        if full_name in changes.methods or signature not in old.methods:
            changes.new_calls[full_name] = set(method.calls)


def _deleted_methods(name: str, old: ClassFacts, new: ClassFacts) -> set[str]:
    """Return the methods that the head lacks. A lambda has another number there, and stays while its holder does."""

    def holder(signature: str) -> str:
        return method_of(f"{name}.{signature.partition('(')[0]}")

    holders = set(map(holder, new.methods))
    deleted = set()
    for signature, method in old.methods.items():
        is_kept = holder(signature) in holders if _is_numbered(signature, method) else signature in new.methods
        if not is_kept:
            deleted.add(f"{name}.{signature}")
    return deleted


def _same_code(signature: str, method: MethodFacts, others: Mapping[str, MethodFacts]) -> MethodFacts | None:
    """Return the method's counterpart if its code is the same. A lambda or an accessor may have another number."""
    if not _is_numbered(signature, method):
        other = others.get(signature)
        return other if other and other.digest == method.digest else None
    alike = [other for name, other in others.items() if other.digest == method.digest and _is_numbered(name, other)]
    return others[signature] if others.get(signature) in alike else next(iter(alike), None)


def _is_numbered(signature: str, method: MethodFacts) -> bool:
    return bool(method.access & (SYNTHETIC | PRIVATE) and _NUMBERED.search(signature.partition("(")[0]))
