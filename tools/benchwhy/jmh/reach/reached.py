"""What the rules find for one case, under the names that reports give it."""

from collections.abc import Set
from dataclasses import dataclass

from benchwhy.changes.code_changes import owner_of
from benchwhy.changes.labels import exact_label, method_label
from benchwhy.jmh.reach import rules
from benchwhy.jmh.reach.change_set import Changes, is_generated
from benchwhy.jmh.reach.rules import Hits, TracedCase
from benchwhy.model.reach import Reach


@dataclass(frozen=True)
class Reached:
    """What of the changes one case comes to. `certain` and `possible` name each once, without JMH's own classes."""

    reach: Reach
    certain: list[str]
    possible: list[str]
    methods: Set[str]  # The methods of both kinds, as `owner.signature`.


def of_case(changes: Changes, case: TracedCase) -> Reached:
    """Return what a case runs and reads of the changes, and what else it may."""
    certain = rules.certain(changes, case)
    possible = rules.possible(changes, case)
    if causes := _causes(certain, changes):
        reach = Reach.of("runs", causes)
    elif causes := _causes(possible, changes):
        reach = Reach.of("may-run", causes)
    else:
        reach = Reach.of("none", [])
    certain_names = _exact_names(certain, changes)
    possible_names = _exact_names(possible, changes) - certain_names
    return Reached(reach, sorted(certain_names), sorted(possible_names), certain.methods | possible.methods)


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
