"""Finding the cases that the difference between two JMH builds reaches."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

from benchwhy.harnesses.jmh.driver import JmhBuild
from benchwhy.harnesses.jmh.impact import tracer
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.impact import bytecode, code_changes, data_files, file_changes
from benchwhy.impact.changes import Changes
from benchwhy.impact.code_changes import CodeChanges
from benchwhy.impact.file_changes import Built
from benchwhy.impact.hierarchy import Hierarchy
from benchwhy.impact.reachable import SERVICES, Reachable
from benchwhy.jvm import classpath
from benchwhy.model.run import CaseId, Reach
from benchwhy.system import deadline

# The classes that the agent leaves alone, as Agent.java lists them.
_UNTRACED = re.compile(
    r"org/openjdk/jmh/(runner|infra|results|util|annotations|profile)/|joptsimple/|sun/reflect/|jdk/"
)


@dataclass
class Selected:
    """The reach of each case for which it is known, and how long each traced case's JVM took."""

    reaches: dict[CaseId, Reach] = field(default_factory=dict)
    start_seconds: dict[CaseId, float] = field(default_factory=dict)
    unreached_changes: list[str] | None = None
    reached_changes: set[str] = field(default_factory=set)
    is_alike: bool = False  # Whether the builds differ in nothing that any benchmark could run or read.


class Selector:
    """The selection among the cases of one module of each side. `launches` has each case's, base first."""

    def __init__(
        self, files: Sequence[Built], launches: Mapping[CaseId, Sequence[Launch]], request: HarnessRequest
    ) -> None:
        self._launches, self._request, (self._old, self._new) = launches, request, files
        self._base, self._head = (launch.jmh for launch in next(iter(launches.values())))

    def select(self, selected: Selected) -> None:
        """Fill in what can be found before the deadline."""
        if _setting(self._base) != _setting(self._head):
            selected.reaches |= dict.fromkeys(self._launches, Reach("everything"))
            return
        comparable = {case: base for case, (base, head) in self._launches.items() if _flags(base) == _flags(head)}
        selected.reaches |= dict.fromkeys(self._launches.keys() - comparable, Reach("everything"))
        tree = file_changes.in_folders(self._old, self._new)
        code, unexplained = self._code_changes()
        words = {word for launch in comparable.values() for word in _words(launch)}
        data = data_files.among(tree.paths, self._old.folder, words)
        changes = Changes(code, file_changes.resources(self._old, self._new, tree.edited), tree.paths, data)
        if unexplained or any(map(_UNTRACED.match, code.owners)):
            selected.reaches |= dict.fromkeys(comparable, Reach("everything"))
        elif not changes:
            selected.reaches |= dict.fromkeys(comparable, Reach("none"))
            selected.is_alike, selected.unreached_changes = len(comparable) == len(self._launches), []
        else:
            reached = self._trace(comparable, changes, selected)
            if len(selected.start_seconds) == len(self._launches):
                selected.unreached_changes = changes.unreached(reached, tree.edited)
                selected.reached_changes = set(changes.unreached(set(), tree.edited)) - set(selected.unreached_changes)

    def _code_changes(self) -> tuple[CodeChanges, set[str]]:
        """Return the changed code, and the other classes for which the JITs get different orders."""
        differing = file_changes.classes(self._old, self._new)
        unexplained = file_changes.hinted_classes(self._old, self._new) - differing
        if not differing:
            return CodeChanges(), unexplained
        names = code_changes.with_nested(differing, self._old.classes | self._new.classes)
        reader, jdk = bytecode.obtain(self._request.project, self._base.jdk), self._base.jdk
        with reader.classes(jdk, self._base.classpath) as base, reader.classes(jdk, self._head.classpath) as head:
            return code_changes.between(base, head, names), unexplained

    def _trace(self, launches: Mapping[CaseId, Launch], changes: Changes, selected: Selected) -> set[str]:
        """Find each case's reach, and return the changed methods that any runs or may run."""
        base, reached, known = self._base, set[str](), dict[int, Reach]()
        traced, providers = {name for name in self._old.classes if not _UNTRACED.match(name)}, self._providers()
        with (
            bytecode.obtain(self._request.project, base.jdk).classes(base.jdk, base.classpath) as classes,
            closing(tracer.Tracer(base, self._old, self._request).traces(launches)) as traces,
            suppress(deadline.OutOfTimeError),
        ):
            hierarchy = Hierarchy(classes, traced)
            for case, stored in traces:
                # The cases of a grid often differ only in sizes, and then have one trace.
                words = frozenset(word for word in _words(launches[case]) if not word.isdigit())
                if (key := hash((stored.trace, words))) not in known:
                    reachable = Reachable(hierarchy, stored.trace, providers, words)
                    known[key], methods = changes.reaching(stored.trace, reachable)
                    reached |= methods
                selected.reaches[case], selected.start_seconds[case] = known[key], stored.seconds
        return reached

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
    env = {name: value.replace(str(build.entry), "") for name, value in jmh.env.items()}
    return jmh.jdk, jmh.flags, env, jmh.options.for_jmh, folder


def _flags(launch: Launch) -> list[str]:
    tree = launch.jmh.build.tree
    return [flag.replace(str(tree.parent), "") if tree else flag for flag in launch.user_flags]


def _words(launch: Launch) -> list[str]:
    """Return the parameters' and the flags' values, which may name a class or a file."""
    return [*launch.params.values(), *(word for flag in _flags(launch) for word in re.split("[=:,@]", flag)[1:])]
