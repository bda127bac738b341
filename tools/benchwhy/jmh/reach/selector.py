"""Finding the cases that the difference between two JMH builds reaches."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field

from benchwhy.builds import bytecode_reader
from benchwhy.changes import code_changes, file_changes
from benchwhy.changes.code_changes import CodeChanges
from benchwhy.changes.file_changes import FileChanges
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach import analysis, covered_methods, product_changes
from benchwhy.jmh.reach.analysis import UNTRACED, Analysis
from benchwhy.jmh.reach.change_set import Changes
from benchwhy.jmh.reach.survey import Survey
from benchwhy.jmh.reach.tracer import Tracer
from benchwhy.model.case import CaseId
from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.reach import Impact, Reach, ReachKind
from benchwhy.system.clock import OutOfTimeError


@dataclass
class Selected:
    """What reaches each case for which that is known, and how long each traced case's JVM took."""

    impacts: dict[CaseId, Impact] = field(default_factory=dict)
    start_seconds: dict[CaseId, float] = field(default_factory=dict)
    broken: set[CaseId] = field(default_factory=set)  # The cases that failed while they were traced.
    coverage: ChangeCoverage | None = None
    is_alike: bool = False  # Whether the builds differ in nothing that any benchmark could run or read.

    def give(self, cases: Iterable[CaseId], kind: ReachKind) -> None:
        """Give some cases one kind of reach, which needs no trace."""
        self.impacts |= dict.fromkeys(cases, Impact(Reach(kind)))


class Selector:
    """The selection among the cases of one module of each side. `builds` has the base first."""

    def __init__(self, files: FileChanges, builds: Sequence[JmhBuild], request: HarnessRequest) -> None:
        self._files = files
        self._base, self._head = builds
        self._request = request

    def select(self, launches: Mapping[CaseId, Sequence[Launch]], selected: Selected) -> None:
        """Fill in what can be found before the deadline. `launches` has each case's, base first."""
        if _setting(self._base) != _setting(self._head):
            selected.give(launches, "everything")
            return
        comparable = {
            case: sides for case, sides in launches.items() if sides[0].comparable_flags == sides[1].comparable_flags
        }
        selected.give(launches.keys() - comparable, "everything")
        changes, unexplained = self._changes(base for base, _ in comparable.values())
        renamed = [base.benchmark for base, head in launches.values() if base.benchmark.name != head.benchmark.name]
        if renamed:
            changes = product_changes.without_renaming(changes, renamed)
        if unexplained or any(map(UNTRACED.match, changes.code.owners)):
            selected.give(comparable, "everything")
        elif not (changes or self._files.has_loose_code):
            may_differ = self._files.tree.steer_build
            selected.impacts |= {
                case: Impact(Reach("none"), closeness=0 if may_differ else None) for case in comparable
            }
            selected.is_alike = len(comparable) == len(launches) and not may_differ
            selected.coverage = covered_methods.of(changes.code, self._files, [])
        else:
            with self._analysis(changes) as of_changes:
                survey = Survey(comparable, of_changes, self._base_tracer(), self._head_tracer())
                reached = survey.run()
            selected.impacts |= {case: each.impact for case, each in reached.items()}
            selected.start_seconds = {case: stored.seconds for case, stored in survey.traces.items()}
            if len(comparable) == len(launches):
                selected.coverage = covered_methods.of(changes.code, self._files, reached.values())

    def select_removed(self, launches: Mapping[CaseId, Launch], helpers: Set[str], selected: Selected) -> None:
        """Fill in the changed product code that removed cases run. `helpers` are source files of no product."""
        benchmarks = [launch.benchmark for launch in launches.values()]
        all_changes, _ = self._changes(launches.values())
        changes = product_changes.left_in_head(all_changes, self._files.head, benchmarks, helpers)
        reached = {}
        if changes:
            tracer = self._base_tracer()
            with (
                self._analysis(changes) as of_changes,
                closing(tracer.traces(launches)) as traces,
                suppress(OutOfTimeError),
            ):
                for case, stored in traces:
                    reached[case] = of_changes.of_case(launches[case], stored.trace)
            selected.impacts |= {case: each.impact for case, each in reached.items()}
            selected.broken = tracer.broken
        else:
            selected.give(launches, "none")
        if len(selected.impacts) + len(selected.broken) == len(launches):
            selected.coverage = covered_methods.of(changes.code, self._files, reached.values())

    def _base_tracer(self) -> Tracer:
        return Tracer(self._base, self._files.base, self._request)

    def _head_tracer(self) -> Tracer:
        return Tracer(self._head, self._files.head, self._request)

    @contextmanager
    def _analysis(self, changes: Changes) -> Iterator[Analysis]:
        base = self._base
        with bytecode_reader.obtain(self._request.project, base.jdk).classes(base.jdk, base.classpath) as classes:
            yield Analysis(changes, self._files.base, classes)

    def _changes(self, launches: Iterable[Launch]) -> tuple[Changes, set[str]]:
        """Return all that differs, and the other classes for which the JITs get different orders."""
        files = self._files
        data = files.data({word for launch in launches for word in analysis.words(launch)})
        unexplained = file_changes.hinted_classes(files.base, files.head) - files.classes
        return Changes(self._code_changes(), files.resources, files.tree.paths, data), unexplained

    def _code_changes(self) -> CodeChanges:
        files = self._files
        if not files.classes:
            return CodeChanges()
        names = code_changes.with_nested(files.classes, files.base.classes | files.head.classes)
        jdk = self._base.jdk
        reader = bytecode_reader.obtain(self._request.project, jdk)
        with reader.classes(jdk, self._base.classpath) as base, reader.classes(jdk, self._head.classpath) as head:
            return code_changes.between(code_changes.read(base, names), code_changes.read(head, names))


def _setting(jmh: JmhBuild) -> object:
    """Return what affects every case of a side: its JVM, its variables and options, and the folder in which it runs."""
    build = jmh.build
    folder = os.path.relpath(build.workdir, build.tree) if build.tree else build.workdir
    return jmh.jdk, jmh.flags, jmh.steering_files, jmh.comparable_env, jmh.options.for_jmh, folder
