"""All that differs between two builds on the JVM, and what of it a traced case runs or may run."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from benchwhy.changes.code_changes import CodeChanges, owner_of, signature_of
from benchwhy.changes.labels import exact_label, method_label
from benchwhy.jmh.reach.reachable import SERVICES, Reachable
from benchwhy.jmh.reach.traces import Trace
from benchwhy.model.reach import Reach

_GENERATED = re.compile(r"(^|/)(jmh_)?generated/[^/]*_jmh")
_NATIVE_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|jnilib)$")
# A shorter part of a name is found in nearly any path.
_SHORTEST_PIECE = 3


def is_generated(name: str) -> bool:
    """Tell whether a class or a method is among those that JMH generates around a benchmark."""
    return _GENERATED.search(owner_of(name)) is not None


@dataclass(frozen=True)
class Reached:
    """What of the changes one case comes to. `certain` and `possible` name each once, without JMH's own classes."""

    reach: Reach
    certain: list[str]
    possible: list[str]
    methods: set[str]  # The methods of both kinds, as `owner.signature`.


@dataclass(frozen=True)
class Changes:
    """The differences. `files` are paths in the build's folder, and `data` are those of them that may be data."""

    code: CodeChanges
    resources: Set[str]
    files: Set[str]
    data: Set[str]

    def __bool__(self) -> bool:
        return bool(self.code or self.resources or self.data)

    def reaching(self, trace: Trace, reachable: Reachable) -> Reached:
        """Return what a case runs and reads of the changes, and what else it may."""
        certain = self._certain(trace, reachable)
        possible = self._possible(trace, reachable)
        if labels := self._labels(*certain):
            found = Reach.of("runs", labels)
        else:
            labels = self._labels(*possible)
            found = Reach.of("may-run" if labels else "none", labels)
        shown = self._entries(*certain)
        others = self._entries(*possible) - shown
        return Reached(found, sorted(shown), sorted(others), certain[0] | possible[0])

    def unreached(self, reached: Set[str], edited: Set[str] | None) -> list[str]:
        """Return the changed and added methods of the `edited` sources that are neither reached nor newly called."""
        code, names = self.code, edited and {PurePosixPath(path).name for path in edited}
        left, called = (code.methods | code.new_calls.keys()) - reached, set(reached)
        while called:
            signatures = {signature for method in called for signature in code.new_calls.get(method, ())}
            called = {method for method in left if signature_of(method) in signatures}
            left -= called
        own = (method for method in left if names is None or code.source_files[owner_of(method)] in (names or ()))
        labels = {method_label(method) for method in own if not re.search(r"jmh_generated/|\$\d", owner_of(method))}
        return sorted(labels - set(map(method_label, (code.methods | code.new_calls.keys()) - left)))

    def _certain(self, trace: Trace, reachable: Reachable) -> tuple[set[str], set[str], set[str]]:
        """Return the changed methods, classes and files that the trace shows."""
        code, looked_up = self.code, {name.removesuffix(".class") for name in trace.lookups}
        as_data = {name.removesuffix(".class") for name in trace.resources} & self._owners
        files = {path for path in self.files if path in trace.files or path.rpartition("/")[0] in trace.folders}
        # The JVM itself opens what its flags name, unseen.
        named = {word.rpartition("/")[2] for word in reachable.words if "." in word or "/" in word}
        files |= {path for path in self.files if path in reachable.words or path.rpartition("/")[2] in named}
        files |= self.resources & (trace.resources | trace.lookups)
        return code.methods & reachable.ran, (code.classes & (trace.loaded | looked_up)) | as_data, files

    def _possible(self, trace: Trace, reachable: Reachable) -> tuple[set[str], set[str], set[str]]:
        """Return the changed methods, classes and files that the case could come to."""
        code, abilities = self.code, reachable.abilities | reachable.set_up_abilities
        # Another process can run anything, and a program that lists the class path can find anything.
        if abilities & {"spawns", "scans"} or any(folder.endswith("classes") for folder in trace.folders):
            return code.methods | code.members, set(code.classes), {*self.resources, *self.data}
        opaque = reachable.classes if reachable.has_unknown_code else trace.unwoven
        methods = code.methods & reachable.methods
        methods |= {method for method in code.methods | code.members if owner_of(method) in opaque}
        methods |= {method for method in code.members if self._may_be_called(method, trace, reachable)}
        classes = code.classes & reachable.classes
        if "reflects" in reachable.abilities:
            classes |= set(_named_classes(self._owners - reachable.classes, reachable))
        paths, files = self.resources | self.data, set[str]()
        if reachable.abilities & {"reads", "reflects", "is_native"}:
            files |= {path for path in paths if _is_named(path, reachable.strings)}
        if "loads_services" in reachable.abilities:
            files |= {path for path in self.resources if path.removeprefix(SERVICES) in reachable.strings}
        if "is_native" in abilities:  # Native code opens files unseen.
            files |= {*self.data, *filter(_NATIVE_LIBRARY.search, self.resources)}
        return methods, classes, files

    @cached_property
    def _owners(self) -> set[str]:
        return self.code.owners

    @staticmethod
    def _may_be_called(member: str, trace: Trace, reachable: Reachable) -> bool:
        """Tell whether adding or removing a method, or declaring it otherwise, can send a call elsewhere."""
        owner, signature = owner_of(member), signature_of(member)
        name = signature.partition("(")[0]
        by_reflection = "reflects" in reachable.abilities | reachable.set_up_abilities
        is_named = name in reachable.strings or (name == "<init>" and by_reflection)
        is_called = signature in reachable.signatures and name != "<init>"
        return owner in reachable.classes and (is_called or is_named or owner in trace.reflected)

    def _entries(self, methods: Set[str], classes: Set[str], files: Set[str]) -> set[str]:
        """Name each change in the one way that it has in every case."""
        signatures = self.code.signatures
        entries = {
            exact_label(name, signatures.get(owner_of(name), set())) for name in methods if not is_generated(name)
        }
        entries |= {name.replace("/", ".") for name in classes if not is_generated(name)}
        return entries | {self._as_resource(path) for path in files if not is_generated(path)}

    def _as_resource(self, path: str) -> str:
        """Return the name on the class path of a file that is a changed resource, or else its path."""
        parts = path.split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        return next((ending for ending in endings if ending in self.resources), path)

    def _labels(self, methods: Set[str], classes: Set[str], files: Set[str]) -> list[str]:
        """Name each cause once: a resource is also a file among the sources, and often one among the classes."""
        resources = tuple(f"/{name}" for name in files & self.resources)
        paths = sorted(path for path in files if not path.endswith(resources))
        return [*sorted(map(method_label, methods)), *sorted(name.replace("/", ".") for name in classes), *paths]


def _named_classes(classes: Set[str], reachable: Reachable) -> Iterator[str]:
    """Yield the classes whose name a constant is or begins, as in forName("org.example.Codec" + version)."""
    starts = tuple(
        text.replace(".", "/")
        for text in reachable.strings
        if "." in text.strip(".") and text.replace(".", "/") not in reachable.classes
    )
    return (name for name in classes if name.startswith(starts))


def _is_named(path: str, strings: Set[str]) -> bool:
    name = path.rpartition("/")[2]
    pieces = (text.strip("./").replace(".", "/") for text in strings)
    plain = path.replace(".", "/")
    return any(name in text for text in strings) or any(
        len(text) >= _SHORTEST_PIECE and text in plain for text in pieces
    )
