"""The methods that changes/code_changes.py finds to differ, under the names that they have in profiles."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.changes import code_changes
from benchwhy.changes.bytecode import BytecodeReader, ClassFacts, MethodFacts
from benchwhy.changes.file_changes import PACKAGING, FileChanges
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.explain.causes import renames
from benchwhy.jmh.explain.causes.edits import Calls, Edits
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Frame


@dataclass
class Method:
    """All overloads and lambdas of one name, by `owner.signature`. The other side lacks the `edited` ones."""

    file: Path | None
    parts: dict[str, MethodFacts] = field(default_factory=dict)
    edited: set[str] = field(default_factory=set)

    @property
    def tokens(self) -> list[str]:
        """Its instructions, and the names and strings that they use."""
        return [
            token
            for facts in self.parts.values()
            for token in (*facts.opcodes, *map(code_changes.signature_of, facts.calls), *facts.strings)
        ]


class ChangedMethods:
    """The methods of the project's changed classes, and of every class in some `frames` of each side."""

    def __init__(
        self,
        builds: Sequence[JmhBuild],
        files: FileChanges,
        sources: Sequence[SourceIndex],
        frames: Sequence[Set[Frame]],
        reader: BytecodeReader,
    ) -> None:
        self._files = files
        self._frames = frames
        differing = {name for name in files.classes if not stacks.is_jmh(_dotted(name))}
        own = {name for name in differing if any(side.has_class(_dotted(name)) for side in sources)}
        self._has_changes = bool(differing)
        self._has_library_changes = own != differing
        sampled = {frame.name.rpartition(".")[0].replace(".", "/") for side in frames for frame in side}
        names = code_changes.with_nested(own | sampled, files.base.classes | files.head.classes)
        old, new = (_read(jmh, names, reader) for jmh in builds)
        self._declarations = own & code_changes.redeclared_classes(old, new)
        self.sides = [_methods(old, new, sources[0]), _methods(new, old, sources[1])]
        self._new_names = _renumbered(self.sides[0], code_changes.counterparts_of(old, new))
        renamed = self._renamed()
        self._new_names |= renamed
        self._base = {self._new_names.get(name, name): method for name, method in self.sides[0].items()}
        for old_name, new_name in renamed.items():
            # A new name alone is no edit.
            before = self.sides[0][old_name]
            after = self.sides[1][new_name]
            before.edited -= _common_parts(before, after)
            after.edited -= _common_parts(after, before)

    def signatures(self, side: int) -> list[str]:
        """Return a side's methods whose bytecode the other lacks."""
        return [signature for parts in self._edited(side).values() for signature in parts]

    def edits(
        self, calls: Sequence[Calls] | None, ran: Set[str], arguments: Iterable[str], *, is_same_jvm: bool
    ) -> Edits:
        """Return the edits that were sampled, or that `ran` while the `calls` were counted."""
        running = {self._new_names.get(name, name) for name in ran}
        for side, frames in enumerate(self._frames):
            lines = {
                name: {line for facts in parts.values() for line in facts.lines}
                for name, parts in self._edited(side).items()
            }
            for frame in frames:
                name = stacks.method_of(frame.name)
                name = name if side else self._new_names.get(name, name)
                # Another overload of the name may be the edited one.
                if name in lines and (frame.line in lines[name] or not (frame.line and lines[name])):
                    running.add(name)
        base = self._base.keys()
        head = self.sides[1].keys()
        others = self._others(arguments)
        return Edits(
            changed=running & base & head,
            added=running - base,
            removed=running - head,
            new_names=self._new_names,
            calls=(self._renamed_calls(calls[0], calls[1]), calls[1]) if calls else None,
            others=others,
            is_complete=is_same_jvm and calls is not None and not self._has_library_changes,
            is_alike=is_same_jvm and not (self._has_changes or others),
        )

    def _edited(self, side: int) -> dict[str, dict[str, MethodFacts]]:
        """Return the edited parts of a side's methods, by the head's names."""
        methods = self.sides[1] if side else self._base
        return {
            name: {part: facts for part, facts in method.parts.items() if part in method.edited}
            for name, method in methods.items()
            if method.edited
        }

    def _renamed(self) -> dict[str, str]:
        old, new = ({stacks.method_of(frame.name) for frame in side} for side in self._frames)
        base, head = self.sides
        removed = {name: base[name].tokens for name in old & base.keys() - head.keys() - self._new_names.keys()}
        added = {name: head[name].tokens for name in new & head.keys() - base.keys() - set(self._new_names.values())}
        return renames.match(removed, added)

    def _renamed_calls(self, calls: Calls, head: Calls) -> Calls:
        """Return the base's counts under the head's names. A called name may also be that of another class's method."""
        names = {stacks.simple_name(old): stacks.simple_name(new) for old, new in self._new_names.items()}
        counts: dict[tuple[str, str], float] = defaultdict(float)
        for (method, called), count in calls.items():
            caller = self._new_names.get(method, method)
            counts[caller, called if (caller, called) in head else names.get(called, called)] += count
        return counts

    def _others(self, arguments: Iterable[str]) -> set[str]:
        files = self._files
        resources = (name for name in files.resources if not name.startswith(PACKAGING))
        return {*map(_dotted, self._declarations), *files.data(arguments), *resources}


def _read(jmh: JmhBuild, names: Set[str], reader: BytecodeReader) -> dict[str, ClassFacts]:
    with reader.classes(jmh.jdk, jmh.classpath) as classes:
        return code_changes.read(classes, names)


def _dotted(class_name: str) -> str:
    return class_name.replace("/", ".")


def _renumbered(methods: Iterable[str], counterparts: Mapping[str, str]) -> dict[str, str]:
    """Return the head's name for each of the base's methods whose anonymous class has another number there."""
    moved = {_dotted(old): _dotted(new) for old, new in counterparts.items() if old != new}
    owners = {name: name.rpartition(".")[0] for name in methods}
    return {name: f"{moved[owner]}.{stacks.simple_name(name)}" for name, owner in owners.items() if owner in moved}


def _common_parts(method: Method, other: Method) -> set[str]:
    """Return the parts of a method that another has too."""
    return {name for name, facts in method.parts.items() if code_changes.is_among(facts, other.parts.values())}


def _methods(
    classes: Mapping[str, ClassFacts], other_side: Mapping[str, ClassFacts], sources: SourceIndex
) -> dict[str, Method]:
    edited = code_changes.edited_methods(classes, other_side)
    methods: dict[str, Method] = {}
    for name, facts in classes.items():
        owner = _dotted(name)
        file = sources.file(owner, facts.source_file)
        for signature, part in facts.methods.items():
            method = methods.setdefault(stacks.method_of(f"{owner}.{signature.partition('(')[0]}"), Method(file))
            method.parts[f"{name}.{signature}"] = part
    for method in methods.values():
        method.edited = edited.intersection(method.parts)
    return methods
