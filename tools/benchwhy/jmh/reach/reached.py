"""What the rules find for one case, under the names that reports give it."""

from collections.abc import Set
from dataclasses import dataclass

from msgspec import structs

from benchwhy.changes.code_changes import owner_of
from benchwhy.changes.labels import exact_label, method_label
from benchwhy.jmh.reach import places, rules
from benchwhy.jmh.reach.change_set import Changes, is_generated
from benchwhy.jmh.reach.hierarchy import Hierarchy
from benchwhy.jmh.reach.rules import Hits, TracedCase
from benchwhy.jmh.reach.traces import Trace
from benchwhy.model.reach import Impact, Reach


@dataclass(frozen=True)
class Reached:
    """What of the changes one case comes to. Its methods are named as `owner.signature`."""

    impact: Impact
    certain_methods: Set[str] = frozenset()
    possible_methods: Set[str] = frozenset()

    @property
    def reach(self) -> Reach:
        """The reach, which such an impact always has."""
        return self.impact.reach or Reach("untraced")

    def with_reach(self, **fields: object) -> "Reached":
        """Return this with other fields in its reach."""
        impact = structs.replace(self.impact, reach=structs.replace(self.reach, **fields))
        return Reached(impact, self.certain_methods, self.possible_methods)


def of_case(changes: Changes, case: TracedCase, hierarchy: Hierarchy) -> Reached:
    """Return what a case runs and reads of the changes, and what else it may."""
    certain = rules.certain(changes, case)
    possible = rules.possible(changes, case)
    by_place = places.of(certain, case.trace, hierarchy)
    if causes := [cause for hits in by_place.values() for cause in _causes(hits, changes)]:
        where = next(place for place, hits in by_place.items() if _causes(hits, changes))
        reach = structs.replace(Reach.of("runs", causes), where=where)
    elif causes := _causes(possible, changes):
        reach = structs.replace(Reach.of("may-run", causes), path=_shortest_path(possible, case))
    else:
        return Reached(Impact(Reach("none"), closeness=_closeness(changes, case.trace)))
    names = _exact_names(certain, changes)
    possible_names = _exact_names(possible, changes) - names
    impact = Impact(reach, sorted(names), sorted(possible_names), sorted(_exact_names(by_place["set-up"], changes)))
    return Reached(impact, certain.methods, possible.methods)


def of_untraced(changes: Changes, possible: Hits) -> Reached:
    """Return what a case without a trace comes to, if it can come to nothing but some of the changes."""
    if not (
        causes := _causes(possible, changes)
    ):  # Without a trace of its own, it is not among the last to be checked.
        return Reached(Impact(Reach("none"), closeness=1))
    impact = Impact(Reach.of("untraced", causes), possible_changes=sorted(_exact_names(possible, changes)))
    return Reached(impact, possible_methods=possible.methods)


def _shortest_path(possible: Hits, case: TracedCase) -> list[str]:
    """Return the fewest calls that lead to a changed method, if any instruction is known to call one."""
    paths = (case.reachable.path_to(method) for method in sorted(possible.methods))
    shortest: list[str] = min((path for path in paths if len(path) > 1), key=len, default=[])
    return list(map(method_label, shortest))


def _closeness(changes: Changes, trace: Trace) -> int:
    """Return 2 for a case that loads a changed class, 1 for one that loads from such a class's package, or else 0."""
    if not trace.loaded.isdisjoint(changes.changed_classes):
        return 2
    packages = {name.rpartition("/")[0] for name in changes.changed_classes}
    return int(any(name.rpartition("/")[0] in packages for name in trace.loaded))


def _causes(hits: Hits, changes: Changes) -> list[str]:
    """Name each cause once: a resource is also a file among the sources, and often one among the classes."""
    resources = tuple(f"/{name}" for name in hits.files & changes.resources)
    methods = sorted(map(method_label, hits.methods))
    classes = sorted(name.replace("/", ".") for name in hits.classes)
    files = sorted(path for path in hits.files if not path.endswith(resources))
    return [*methods, *classes, *files]


def _exact_names(hits: Hits, changes: Changes) -> set[str]:
    """Name each change in the one way that it has in every case."""
    signatures = changes.code.signatures
    methods = {
        exact_label(name, signatures.get(owner_of(name), set())) for name in hits.methods if not is_generated(name)
    }
    classes = {name.replace("/", ".") for name in hits.classes if not is_generated(name)}
    files = {_as_resource(path, changes.resources) for path in hits.files if not is_generated(path)}
    return methods | classes | files


def _as_resource(path: str, resources: Set[str]) -> str:
    """Return the name on the class path of a file that is a changed resource, or else its path."""
    parts = path.split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((ending for ending in endings if ending in resources), path)
