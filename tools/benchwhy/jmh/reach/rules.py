"""The ways in which a case can reach a change. Each is a function, listed in _CERTAIN or in _POSSIBLE."""

import operator
import re
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from functools import reduce

from benchwhy.changes import data_files
from benchwhy.changes.code_changes import owner_of, signature_of
from benchwhy.changes.file_changes import PACKAGING
from benchwhy.jmh.reach.change_set import Changes
from benchwhy.jmh.reach.reachable import SERVICES, Reachable
from benchwhy.jmh.reach.traces import Trace

_NATIVE_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|jnilib)$")


@dataclass(frozen=True)
class Hits:
    """The changes that a rule finds. A method is named as `owner.signature`, and a resource is among the `files`."""

    methods: Set[str] = frozenset()
    classes: Set[str] = frozenset()
    files: Set[str] = frozenset()

    def __or__(self, other: "Hits") -> "Hits":
        return Hits(self.methods | other.methods, self.classes | other.classes, self.files | other.files)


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
    if case.trace.processes:  # Another process may run anything.
        return every(changes)
    return _union(rule(changes, case) for rule in _POSSIBLE)


def every(changes: Changes) -> Hits:
    """Return all changes. A source file counts by its classes."""
    data = {path for path in changes.data if not data_files.is_source(path)}
    return Hits(changes.changed_methods, changes.code.classes, changes.resources | data)


def _methods_that_ran(changes: Changes, case: TracedCase) -> Hits:
    return Hits(methods=changes.changed_methods & case.trace.ran)


def _loaded_classes(changes: Changes, case: TracedCase) -> Hits:
    looked_up = {name.removesuffix(".class") for name in case.trace.lookups}
    return Hits(classes=changes.code.classes & (case.trace.loaded | looked_up))


def _classes_read_as_data(changes: Changes, case: TracedCase) -> Hits:
    read = {name.removesuffix(".class") for name in case.trace.resources}
    return Hits(classes=read & (changes.changed_classes | changes.code.extras))


def _opened_files(changes: Changes, case: TracedCase) -> Hits:
    return Hits(files=changes.files & case.trace.files)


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


def _files_in_listed_folders(changes: Changes, case: TracedCase) -> Hits:
    return Hits(files={path for path in changes.files if _folder(path) in case.trace.folders})


def _what_a_scan_finds(changes: Changes, case: TracedCase) -> Hits:
    """Find the resources and declarations, if the class path was listed or one of its jars was read as a plain file."""
    if not case.trace.archives:
        return Hits()
    classes = changes.code.classes | (changes.code.extras - changes.changed_classes)
    return Hits(changes.code.members, classes, _without_packaging(changes.resources))


def _listed_nested_classes(changes: Changes, case: TracedCase) -> Hits:
    """Find the nested classes that reflection may list, and the classes whose members it may list in another order."""
    nested = changes.code.classes - case.trace.loaded
    reordered = (changes.code.extras - changes.changed_classes) & case.trace.reflected
    return Hits(classes=reordered | {name for name in nested if name.rpartition("$")[0] in case.trace.reflected})


def _reachable_code(changes: Changes, case: TracedCase) -> Hits:
    return Hits(changes.code.methods & case.reachable.methods, changes.code.classes & case.reachable.classes)


def _methods_that_unseen_code_may_call(changes: Changes, case: TracedCase) -> Hits:
    """Find the methods of classes without probes, and of those that reflection, native or unknown code may call."""
    reachable = case.reachable
    opaque: Set[str] = case.trace.unwoven
    if reachable.has_unknown_code:
        opaque = reachable.classes
    elif "invokes" in reachable.used_abilities:
        opaque |= case.trace.loaded
    elif "is_native" in reachable.abilities:  # It may have loaded a class in order to call it.
        opaque |= case.trace.loaded - reachable.initialised
    return Hits(methods={name for name in changes.changed_methods if owner_of(name) in opaque})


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
    """Find the files that no trace can show: those that are read later, or by native code."""
    if case.reachable.abilities.isdisjoint({"reads", "reflects"}) and "is_native" not in _all_abilities(case):
        return Hits()
    paths = _without_packaging(changes.resources) | changes.data
    strings = {text.removeprefix("./").lstrip("/") for text in case.reachable.strings} if paths else set()
    strings |= {f"{text.replace('.', '/')}.properties" for text in strings}  # A resource bundle's name has dots.
    names = set(map(_file_name, strings))
    # One folder, such as src or META-INF, begins too many paths.
    starts = tuple(text for text in strings if "/" in text.rstrip("/"))
    return Hits(files={path for path in paths if _file_name(path) in names or path.startswith(starts)})


def _lists_of_providers(changes: Changes, case: TracedCase) -> Hits:
    """Find the files that list the providers of a service which the case may load."""
    if "loads_services" not in case.reachable.abilities:
        return Hits()
    return Hits(files={path for path in changes.resources if path.removeprefix(SERVICES) in case.reachable.strings})


def _native_libraries(changes: Changes, case: TracedCase) -> Hits:
    """Find native libraries, since one loads another unseen."""
    if "is_native" not in _all_abilities(case):
        return Hits()
    return Hits(files=set(filter(_NATIVE_LIBRARY.search, changes.data | changes.resources)))


_POSSIBLE: tuple[_Rule, ...] = (
    _files_in_listed_folders,
    _what_a_scan_finds,
    _listed_nested_classes,
    _reachable_code,
    _methods_that_unseen_code_may_call,
    _redirected_calls,
    _classes_named_by_constants,
    _files_named_by_constants,
    _lists_of_providers,
    _native_libraries,
)


def _union(found: Iterable[Hits]) -> Hits:
    return reduce(operator.or_, found)


def _all_abilities(case: TracedCase) -> set[str]:
    return case.reachable.abilities | case.reachable.set_up_abilities


def _without_packaging(resources: Set[str]) -> set[str]:
    return {name for name in resources if not name.startswith(PACKAGING)}


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
