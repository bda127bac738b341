"""The methods of two builds as their class files show them, and those that differ."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.changes import code_changes, data_files, file_changes
from benchwhy.changes.bytecode import BytecodeReader, ClassFacts, MethodFacts
from benchwhy.changes.file_changes import SideFiles
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.explain.causes import renames
from benchwhy.jmh.explain.causes.edits import Calls, Edits
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Frame


@dataclass
class Method:
    """All overloads and lambdas of one name, by `owner.signature`."""

    file: Path | None
    parts: dict[str, MethodFacts] = field(default_factory=dict)

    @property
    def tokens(self) -> list[str]:
        """Its instructions, and the names and strings that they use."""
        return [
            token
            for facts in self.parts.values()
            for token in (*facts.opcodes, *map(code_changes.signature_of, facts.calls), *facts.strings)
        ]

    def unlike(self, other: "Method | None") -> dict[str, MethodFacts]:
        """Return the parts whose bytecode or declaration another method does not have."""
        known = {(facts.digest, facts.declaration) for facts in other.parts.values()} if other else set()
        return {name: facts for name, facts in self.parts.items() if (facts.digest, facts.declaration) not in known}


class ChangedMethods:
    """The methods of the project's changed classes, and of every class in some `frames` of each side."""

    def __init__(
        self,
        builds: Sequence[JmhBuild],
        files: Sequence[SideFiles],
        sources: Sequence[SourceIndex],
        frames: Sequence[Set[Frame]],
        reader: BytecodeReader,
    ) -> None:
        self._files, self._frames = files, frames
        differing = {name for name in file_changes.classes(*files) if not stacks.is_jmh(name.replace("/", "."))}
        own = {name for name in differing if any(side.has_class(name.replace("/", ".")) for side in sources)}
        self._has_changes, self._has_library_changes = bool(differing), own != differing
        sampled = {frame.name.rpartition(".")[0].replace(".", "/") for side in frames for frame in side}
        names = code_changes.with_nested(own | sampled, files[0].classes | files[1].classes)
        old, new = (_read(jmh, names, reader) for jmh in builds)
        self._declarations = {
            name for name in own & old.keys() & new.keys() if old[name].declaration != new[name].declaration
        }
        self.sides = [_methods(side, index) for side, index in zip((old, new), sources, strict=True)]
        classes = {
            was.replace("/", "."): now.replace("/", ".") for was, now in code_changes.counterparts_of(old, new).items()
        }
        renumbered = {name: f"{classes[name.rpartition('.')[0]]}.{stacks.simple_name(name)}" for name in self.sides[0]}
        self._new_names = {was: now for was, now in renumbered.items() if was != now}
        self._new_names |= self._renamed()
        self._base = {self._new_names.get(name, name): method for name, method in self.sides[0].items()}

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
        base, head, others = self._base.keys(), self.sides[1].keys(), self._others(arguments)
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
        one, other = (self.sides[1], self._base) if side else (self._base, self.sides[1])
        return {name: parts for name, method in one.items() if (parts := method.unlike(other.get(name)))}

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
        base, head = self._files
        tree = file_changes.in_folders(base, head)
        # A build that reused a module lacks its empty folders.
        files = {path for path in tree.paths if not any((side.folder / path).is_dir() for side in self._files)}
        data = data_files.among(files, base.folder, arguments)
        return {
            *(name.replace("/", ".") for name in self._declarations),
            *data,
            *file_changes.resources(base, head, tree.edited),
        }


def _read(jmh: JmhBuild, names: Set[str], reader: BytecodeReader) -> dict[str, ClassFacts]:
    with reader.classes(jmh.jdk, jmh.classpath) as classes:
        return {name: facts for name in sorted(names) if (facts := classes.read(name, "digests"))}


def _methods(classes: Mapping[str, ClassFacts], sources: SourceIndex) -> dict[str, Method]:
    methods: dict[str, Method] = {}
    for name, facts in classes.items():
        owner = name.replace("/", ".")
        file = sources.file(owner, facts.source_file)
        for signature, part in facts.methods.items():
            method = methods.setdefault(stacks.method_of(f"{owner}.{signature.partition('(')[0]}"), Method(file))
            method.parts[f"{name}.{signature}"] = part
    return methods
