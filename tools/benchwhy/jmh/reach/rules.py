"""The ways in which a case can reach a change. Each is a function, listed in _CERTAIN or in _POSSIBLE."""

import re
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

from benchwhy.changes.code_changes import owner_of, signature_of
from benchwhy.jmh.reach.change_set import Changes
from benchwhy.jmh.reach.reachable import SERVICES, Reachable
from benchwhy.jmh.reach.traces import Trace

_NATIVE_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|jnilib)$")
# A shorter part of a name is found in nearly any path.
_SHORTEST_PIECE = 3


@dataclass(frozen=True)
class Hits:
    """The changes that a rule finds. A method is named as `owner.signature`, and a resource is among the `files`."""

    methods: Set[str] = frozenset()
    classes: Set[str] = frozenset()
    files: Set[str] = frozenset()


@dataclass(frozen=True)
class TracedCase:
    """What one case did in its trace, and what it could go on to do."""

    trace: Trace
    reachable: Reachable


_Rule = Callable[[Changes, TracedCase], Hits]


def certain(changes: Changes, case: TracedCase) -> Hits:
    """Return the changes that a case's trace shows it to run or read."""
    return _union(rule(changes, case) for rule in _CERTAIN)


def possible(changes: Changes, case: TracedCase) -> Hits:
    """Return the changes that a case could come to."""
    if _may_reach_anything(case):
        code = changes.code
        return Hits(code.methods | code.members, code.classes, changes.resources | changes.data)
    return _union(rule(changes, case) for rule in _POSSIBLE)


def _methods_that_ran(changes: Changes, case: TracedCase) -> Hits:
    return Hits(methods=changes.code.methods & case.reachable.ran)


def _loaded_classes(changes: Changes, case: TracedCase) -> Hits:
    looked_up = {name.removesuffix(".class") for name in case.trace.lookups}
    return Hits(classes=changes.code.classes & (case.trace.loaded | looked_up))


def _classes_read_as_data(changes: Changes, case: TracedCase) -> Hits:
    read = {name.removesuffix(".class") for name in case.trace.resources}
    return Hits(classes=read & changes.changed_classes)


def _opened_files(changes: Changes, case: TracedCase) -> Hits:
    """Find the files that were opened, or whose folder was listed."""
    trace = case.trace
    return Hits(files={path for path in changes.files if path in trace.files or _folder(path) in trace.folders})


def _files_in_arguments(changes: Changes, case: TracedCase) -> Hits:
    """Find the files that a flag or a parameter names. The JVM itself opens what its flags name, unseen."""
    words = case.reachable.words
    names = {_file_name(word) for word in words if "." in word or "/" in word}
    return Hits(files={path for path in changes.files if path in words or _file_name(path) in names})


def _requested_resources(changes: Changes, case: TracedCase) -> Hits:
    return Hits(files=changes.resources & (case.trace.resources | case.trace.lookups))


_CERTAIN: tuple[_Rule, ...] = (
    _methods_that_ran,
    _loaded_classes,
    _classes_read_as_data,
    _opened_files,
    _files_in_arguments,
    _requested_resources,
)


def _may_reach_anything(case: TracedCase) -> bool:
    """Tell whether a case can start a process, which may run anything, or list the class path and find anything."""
    lists_classes = any(folder.endswith("classes") for folder in case.trace.folders)
    return lists_classes or not _all_abilities(case).isdisjoint({"spawns", "scans"})


def _reachable_code(changes: Changes, case: TracedCase) -> Hits:
    return Hits(changes.code.methods & case.reachable.methods, changes.code.classes & case.reachable.classes)


def _methods_that_unseen_code_may_call(changes: Changes, case: TracedCase) -> Hits:
    """Find the methods of classes without probes, or of all reachable classes if code of unknown origin ran."""
    opaque = case.reachable.classes if case.reachable.has_unknown_code else case.trace.unwoven
    return Hits(methods={name for name in changes.code.methods | changes.code.members if owner_of(name) in opaque})


def _redirected_calls(changes: Changes, case: TracedCase) -> Hits:
    """Find the methods whose addition, removal or new declaration can send one of the case's calls elsewhere."""
    reachable = case.reachable
    reflects = "reflects" in _all_abilities(case)

    def may_be_called(member: str) -> bool:
        signature = signature_of(member)
        name = signature.partition("(")[0]
        if name in reachable.strings or owner_of(member) in case.trace.reflected:
            return True
        if name == "<init>":
            return reflects
        return signature in reachable.signatures

    members = (member for member in changes.code.members if owner_of(member) in reachable.classes)
    return Hits(methods=set(filter(may_be_called, members)))


def _classes_named_by_constants(changes: Changes, case: TracedCase) -> Hits:
    """Find the classes whose name a constant is or begins, as in forName("org.example.Codec" + version)."""
    reachable = case.reachable
    if "reflects" not in reachable.abilities:
        return Hits()
    qualified = {text.replace(".", "/") for text in reachable.strings if "." in text.strip(".")}
    starts = tuple(qualified - reachable.classes)
    return Hits(classes={name for name in changes.changed_classes - reachable.classes if name.startswith(starts)})


def _files_named_by_constants(changes: Changes, case: TracedCase) -> Hits:
    if case.reachable.abilities.isdisjoint({"reads", "reflects", "is_native"}):
        return Hits()
    return Hits(files={path for path in changes.resources | changes.data if _is_named(path, case.reachable.strings)})


def _lists_of_providers(changes: Changes, case: TracedCase) -> Hits:
    """Find the files that list the providers of a service which the case may load."""
    if "loads_services" not in case.reachable.abilities:
        return Hits()
    return Hits(files={path for path in changes.resources if path.removeprefix(SERVICES) in case.reachable.strings})


def _files_of_native_code(changes: Changes, case: TracedCase) -> Hits:
    """Find native libraries and all data, since native code opens files unseen."""
    if "is_native" not in _all_abilities(case):
        return Hits()
    return Hits(files={*changes.data, *filter(_NATIVE_LIBRARY.search, changes.resources)})


_POSSIBLE: tuple[_Rule, ...] = (
    _reachable_code,
    _methods_that_unseen_code_may_call,
    _redirected_calls,
    _classes_named_by_constants,
    _files_named_by_constants,
    _lists_of_providers,
    _files_of_native_code,
)


def _union(found: Iterable[Hits]) -> Hits:
    total = Hits()
    for hits in found:
        total = Hits(total.methods | hits.methods, total.classes | hits.classes, total.files | hits.files)
    return total


def _all_abilities(case: TracedCase) -> set[str]:
    return case.reachable.abilities | case.reachable.set_up_abilities


def _is_named(path: str, strings: Set[str]) -> bool:
    """Tell whether a string holds a file's name, or is a piece of its path with dots or slashes."""
    name = _file_name(path)
    if any(name in text for text in strings):
        return True
    with_slashes = path.replace(".", "/")
    pieces = (text.strip("./").replace(".", "/") for text in strings)
    return any(len(piece) >= _SHORTEST_PIECE and piece in with_slashes for piece in pieces)


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
