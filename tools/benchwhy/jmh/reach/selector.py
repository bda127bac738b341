"""Finding the cases that the difference between two JMH builds reaches."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property

from benchwhy.builds import bytecode_reader
from benchwhy.changes import code_changes, data_files, file_changes
from benchwhy.changes.code_changes import CodeChanges
from benchwhy.changes.file_changes import FolderChanges, SideFiles
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach import product_changes, reached, tracer
from benchwhy.jmh.reach.change_set import Changes
from benchwhy.jmh.reach.hierarchy import Hierarchy
from benchwhy.jmh.reach.reachable import SERVICES, Reachable
from benchwhy.jmh.reach.reached import Reached
from benchwhy.jmh.reach.rules import TracedCase
from benchwhy.jvm import classpath
from benchwhy.model.case import CaseId
from benchwhy.model.reach import Reach
from benchwhy.system.clock import OutOfTimeError

# The classes that the agent leaves alone, as Agent.java lists them.
_UNTRACED = re.compile(
    r"org/openjdk/jmh/(runner|infra|results|util|annotations|profile)/|joptsimple/|sun/reflect/|jdk/"
)


@dataclass
class Selected:
    """What reaches each case for which that is known, and how long each traced case's JVM took."""

    reaches: dict[CaseId, Reach] = field(default_factory=dict)
    changes: dict[CaseId, Reached] = field(default_factory=dict)
    start_seconds: dict[CaseId, float] = field(default_factory=dict)
    broken: set[CaseId] = field(default_factory=set)  # The cases that failed while they were traced.
    unreached_changes: list[str] | None = None
    reached_changes: set[str] = field(default_factory=set)
    is_alike: bool = False  # Whether the builds differ in nothing that any benchmark could run or read.


class Selector:
    """The selection among the cases of one module of each side. `files` and `builds` have the base first."""

    def __init__(self, files: Sequence[SideFiles], builds: Sequence[JmhBuild], request: HarnessRequest) -> None:
        self._old, self._new = files
        self._base, self._head = builds
        self._request = request

    def select(self, launches: Mapping[CaseId, Sequence[Launch]], selected: Selected) -> None:
        """Fill in what can be found before the deadline. `launches` has each case's, base first."""
        if _setting(self._base) != _setting(self._head):
            selected.reaches |= dict.fromkeys(launches, Reach("everything"))
            return
        comparable = {
            case: base for case, (base, head) in launches.items() if base.comparable_flags == head.comparable_flags
        }
        selected.reaches |= dict.fromkeys(launches.keys() - comparable, Reach("everything"))
        changes, unexplained = self._changes(comparable.values())
        renamed = [base.benchmark for base, head in launches.values() if base.benchmark.name != head.benchmark.name]
        if renamed:
            changes = product_changes.without_renaming(changes, renamed)
        if unexplained or any(map(_UNTRACED.match, changes.code.owners)):
            selected.reaches |= dict.fromkeys(comparable, Reach("everything"))
        elif not changes:
            selected.reaches |= dict.fromkeys(comparable, Reach("none"))
            selected.is_alike = len(comparable) == len(launches)
            selected.unreached_changes = []
        else:
            self._trace(comparable, changes, selected)
            if len(selected.start_seconds) == len(launches):
                self._note_unreached(changes, selected)

    def select_removed(self, launches: Mapping[CaseId, Launch], helpers: Set[str], selected: Selected) -> None:
        """Fill in the changed product code that removed cases run. `helpers` are source files of no product."""
        benchmarks = [launch.benchmark for launch in launches.values()]
        all_changes, _ = self._changes(launches.values())
        changes = product_changes.left_in_head(all_changes, self._new, benchmarks, helpers)
        if not changes:
            selected.reaches |= dict.fromkeys(launches, Reach("none"))
            selected.unreached_changes = []
            return
        self._trace(launches, changes, selected)
        if len(selected.start_seconds) + len(selected.broken) == len(launches):
            self._note_unreached(changes, selected)

    @cached_property
    def _tree(self) -> FolderChanges:
        return file_changes.in_folders(self._old, self._new)

    def _changes(self, launches: Iterable[Launch]) -> tuple[Changes, set[str]]:
        """Return all that differs, and the other classes for which the JITs get different orders."""
        code, unexplained = self._code_changes()
        words = {word for launch in launches for word in _words(launch)}
        data = data_files.among(self._tree.paths, self._old.folder, words)
        resources = file_changes.resources(self._old, self._new, self._tree.edited)
        return Changes(code, resources, self._tree.paths, data), unexplained

    def _note_unreached(self, changes: Changes, selected: Selected) -> None:
        methods = {method for each in selected.changes.values() for method in each.methods}
        selected.unreached_changes = changes.unreached(methods, self._tree.edited)
        selected.reached_changes = set(changes.unreached(set(), self._tree.edited)) - set(selected.unreached_changes)

    def _code_changes(self) -> tuple[CodeChanges, set[str]]:
        """Return the changed code, and the other classes for which the JITs get different orders."""
        differing = file_changes.classes(self._old, self._new)
        unexplained = file_changes.hinted_classes(self._old, self._new) - differing
        if not differing:
            return CodeChanges(), unexplained
        names = code_changes.with_nested(differing, self._old.classes | self._new.classes)
        jdk = self._base.jdk
        reader = bytecode_reader.obtain(self._request.project, jdk)
        with reader.classes(jdk, self._base.classpath) as base, reader.classes(jdk, self._head.classpath) as head:
            return code_changes.between(code_changes.read(base, names), code_changes.read(head, names)), unexplained

    def _trace(self, launches: Mapping[CaseId, Launch], changes: Changes, selected: Selected) -> None:
        """Find what of the changes each case runs or may run."""
        base = self._base
        known: dict[int, Reached] = {}
        traced = {name for name in self._old.classes if not _UNTRACED.match(name)}
        providers = self._providers()
        of_base = tracer.Tracer(base, self._old, self._request)
        with (
            bytecode_reader.obtain(self._request.project, base.jdk).classes(base.jdk, base.classpath) as classes,
            closing(of_base.traces(launches)) as traces,
            suppress(OutOfTimeError),
        ):
            hierarchy = Hierarchy(classes, traced)
            for case, stored in traces:
                # The cases of a grid often differ only in sizes, and then have one trace.
                words = frozenset(word for word in _words(launches[case]) if not word.isdigit())
                if (key := hash((stored.trace, words))) not in known:
                    reachable = Reachable(hierarchy, stored.trace, providers, words)
                    known[key] = reached.of_case(changes, TracedCase(stored.trace, reachable))
                selected.changes[case] = known[key]
                selected.reaches[case] = known[key].reach
                selected.start_seconds[case] = stored.seconds
        selected.broken = of_base.broken

    def _providers(self) -> dict[str, list[str]]:
        """Return the classes that provide each service in the base."""
        files = classpath.contents(
            self._old.classpath, {name for name in self._old.checksums if name.startswith(SERVICES)}
        )
        return {
            name.removeprefix(SERVICES): re.sub("#.*", "", b"\n".join(texts).decode(errors="replace")).split()
            for name, texts in files.items()
        }


def _setting(jmh: JmhBuild) -> object:
    """Return what affects every case of a side: its JVM, its variables and options, and the folder in which it runs."""
    build = jmh.build
    folder = os.path.relpath(build.workdir, build.tree) if build.tree else build.workdir
    return jmh.jdk, jmh.flags, jmh.comparable_env, jmh.options.for_jmh, folder


def _words(launch: Launch) -> list[str]:
    """Return the parameters' and the flags' values, which may name a class or a file."""
    return [
        *launch.params.values(),
        *(word for flag in launch.comparable_flags for word in re.split("[=:,@]", flag)[1:]),
    ]
