"""Where in a case the changes run that its trace shows."""

from collections.abc import Set

from benchwhy.changes.code_changes import owner_of
from benchwhy.jmh.reach.hierarchy import Hierarchy
from benchwhy.jmh.reach.rules import Hits
from benchwhy.jmh.reach.traces import Trace
from benchwhy.model.reach import Place


def of(hits: Hits, trace: Trace, hierarchy: Hierarchy) -> dict[Place | None, Hits]:
    """Divide changes among the places, the most telling first. A file may steer any code, so it has no place.

    A changed class is in the place of the methods that it has, and of those that use its fields.
    """
    by_place: dict[Place | None, Hits] = {}
    left = hits
    in_place: dict[Place, Set[str]] = {"measured-call": trace.measured_methods, "other-thread": trace.threaded_methods}
    for place, ran in in_place.items():
        methods = {name for name in ran if ".<clinit>" not in name}
        classes = left.classes & _classes_used_by(methods, hierarchy) if left.classes else left.classes
        by_place[place] = Hits(left.methods & methods, classes)
        by_place.setdefault(None, Hits(files=hits.files))
        left = Hits(left.methods - methods, left.classes - classes)
    return by_place | {"set-up": left}


def _classes_used_by(methods: Set[str], hierarchy: Hierarchy) -> set[str]:
    known = filter(None, map(hierarchy.method, methods))
    return {*map(owner_of, methods), *(name for method in known for name in method.used)}
