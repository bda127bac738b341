"""What traces show about the changes between two builds, for the traced cases and for others like them."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import structs

from benchwhy.changes.bytecode import Classes
from benchwhy.changes.data_files import LARGEST_CONFIGURATION, words_in
from benchwhy.changes.file_changes import SideFiles
from benchwhy.config import quantities
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach import reached, rules
from benchwhy.jmh.reach.change_set import Changes
from benchwhy.jmh.reach.hierarchy import Hierarchy
from benchwhy.jmh.reach.reachable import SERVICES, Reachable
from benchwhy.jmh.reach.reached import Reached
from benchwhy.jmh.reach.rules import Hits, TracedCase
from benchwhy.jmh.reach.traces import Trace
from benchwhy.jvm import classpath
from benchwhy.system.jdk import JVM_VARIABLES

# The classes that the agent leaves alone, as Agent.java lists them.
UNTRACED = re.compile(r"org/openjdk/jmh/(runner|infra|results|util|annotations|profile)/|joptsimple/|sun/reflect/|jdk/")


class Analysis:
    """The changes, and the base's code in which to follow a trace."""

    def __init__(self, changes: Changes, base: SideFiles, classes: Classes) -> None:
        self.changes = changes
        self._hierarchy = Hierarchy(classes, {name for name in base.classes if not UNTRACED.match(name)})
        self._base = base
        self._providers = _providers(base)
        self._changed_names = {path.rpartition("/")[2] for path in changes.data | changes.resources}
        # The classes and changed files that each resource, and each file of the build's folder, names.
        self._in_resources: dict[str, set[str]] = {}
        self._in_files: dict[str, set[str]] = {}
        # The cases of a grid often differ only in sizes, and then have one trace.
        self._known: dict[int, Reached] = {}

    def of_case(self, launch: Launch, trace: Trace) -> Reached:
        """Return what a traced case comes to."""
        names = _names([launch])
        if (key := hash((trace, names))) not in self._known:
            self._known[key] = reached.of_case(self.changes, self._followed(trace, names), self._hierarchy)
        return self._known[key]

    def of_other_values(self, launches: Sequence[Launch], trace: Trace) -> Reached:
        """Return what a traced method could come to in any of its cases, whichever branches their set-ups take."""
        whole = structs.replace(trace, methods=trace.ran, set_up_methods=frozenset())
        case = self._followed(whole, _names(launches))
        return reached.of_untraced(self.changes, rules.certain(self.changes, case) | rules.possible(self.changes, case))

    def of_other_methods(self, launches: Sequence[Launch], trace: Trace) -> Reached:
        """Return what any case of a class could come to, given the trace of one of them."""
        classes = frozenset(name.replace(".", "/") for launch in launches for name in launch.benchmark.classes)
        methods = frozenset(method for name in classes for method in self._hierarchy.methods(name))
        return self.of_other_values(launches, trace | Trace(methods=methods, loaded=classes))

    @cached_property
    def of_unknown(self) -> Reached:
        """What a case could come to of which nothing is known: the changed code, or else the changed files."""
        every = rules.every(self.changes)
        code = Hits(every.methods, every.classes)
        return reached.of_untraced(self.changes, code if code.methods or code.classes else every)

    def _followed(self, trace: Trace, names: frozenset[str]) -> TracedCase:
        reachable = Reachable(self._hierarchy, trace, self._providers, names, self._named_in_what_was_read(trace))
        return TracedCase(trace, reachable)

    def _named_in_what_was_read(self, trace: Trace) -> set[str]:
        """Return the classes and the changed files that a case's configuration names, and that it may use later."""
        resources = {name for name in trace.resources & self._base.checksums.keys() if not name.endswith(".class")}
        for name, texts in classpath.contents(self._base.classpath, resources - self._in_resources.keys()).items():
            self._in_resources[name] = self._names_in(texts)
        for path in trace.files - self._in_files.keys():
            file = self._base.folder / path
            is_small = not path.endswith(".class") and file.is_file() and file.stat().st_size <= LARGEST_CONFIGURATION
            self._in_files[path] = self._names_in([file.read_bytes()] if is_small else [])
        return set().union(
            *map(self._in_resources.__getitem__, resources), *map(self._in_files.__getitem__, trace.files)
        )

    def _names_in(self, texts: Iterable[bytes]) -> set[str]:
        found = {word for text in texts for word in words_in(text)}
        classes = {word for word in found if word.replace(".", "/") in self._hierarchy.traced}
        return classes | (self._changed_names & {word.rpartition("/")[2] for word in found})


def words(launch: Launch) -> list[str]:
    """Return the values of a case's parameters and flags, which may name a class or a file."""
    flags = (*quantities.jvm_flags(os.environ.get(name, "") for name in JVM_VARIABLES), *launch.comparable_flags)
    return [*launch.params.values(), *(word for flag in flags for word in re.split("[=:,@]", flag)[1:])]


def _names(launches: Iterable[Launch]) -> frozenset[str]:
    return frozenset(word for launch in launches for word in words(launch) if not word.isdigit())


def _providers(base: SideFiles) -> dict[str, list[str]]:
    """Return the classes that provide each service."""
    files = classpath.contents(base.classpath, {name for name in base.checksums if name.startswith(SERVICES)})
    return {
        name.removeprefix(SERVICES): re.sub("#.*", "", b"\n".join(texts).decode(errors="replace")).split()
        for name, texts in files.items()
    }
