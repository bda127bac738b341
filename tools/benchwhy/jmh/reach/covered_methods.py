"""The project's changed methods, with their lines and whether any case runs them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from pathlib import PurePosixPath

from benchwhy.changes.code_changes import CodeChanges, owner_of, signature_of
from benchwhy.changes.file_changes import FileChanges
from benchwhy.changes.labels import method_label
from benchwhy.jmh.reach.change_set import is_generated
from benchwhy.jmh.reach.reached import Reached
from benchwhy.model.change_coverage import ChangeCoverage, ChangedMethod, Covered

_SOURCE = re.compile(r"(?<!-info)\.(java|kt|scala|groovy)$")
# As in src/test, src/integrationTest, src/testFixtures, src/it and Ant's test.
_TEST = re.compile(r"(^|/)src/(it|test\w*|\w+Test)/|^(?!(.*/)?src/)(.*/)?tests?/")
_ANONYMOUS = re.compile(r"\$\d")


def of(code: CodeChanges, files: FileChanges, cases: Iterable[Reached]) -> ChangeCoverage:
    """Return the coverage of the edited sources by some cases. A test counts only if a benchmark runs it."""
    distinct = {id(case): case for case in cases}.values()
    runs = _with_new_callees(code, {method for case in distinct for method in case.certain_methods})
    may_run = _with_new_callees(code, {method for case in distinct for method in case.possible_methods})
    edited = files.tree.edited
    by_label = defaultdict(list)
    for name in sorted(code.methods | code.new_calls.keys()):
        # An anonymous class that only the head has is a part of the method that makes it.
        if not is_generated(name) and (name in code.methods or not _ANONYMOUS.search(owner_of(name))):
            by_label[method_label(name)].append(name)
    methods = []
    for label, parts in by_label.items():
        reach: Covered = "runs" if runs.intersection(parts) else "may-run" if may_run.intersection(parts) else "none"
        file = _source_of(owner_of(parts[0]), code, edited)
        lines = [line for part in parts for line in code.lines[part]]
        if file and (reach == "runs" or not _TEST.search(file)):
            methods.append(ChangedMethod(label, reach, file, min(lines, default=None), max(lines, default=None)))
    return ChangeCoverage(methods, _unbuilt(files))


def _with_new_callees(code: CodeChanges, reached: Set[str]) -> set[str]:
    """Add the changed methods that the head's version of a reached one calls."""
    left = (code.methods | code.new_calls.keys()) - reached
    found = set(reached)
    called = found
    while called:
        calls = {call for method in called for call in code.new_calls.get(method, ())}
        # A call on one of the project's types may arrive at an override. One such as List.size says nothing.
        inherited = {signature_of(call) for call in calls if not (call.startswith("java/") or ".<init>" in call)}
        called = {method for method in left - found if method in calls or signature_of(method) in inherited}
        found |= called
    return found


def _source_of(owner: str, code: CodeChanges, edited: Set[str] | None) -> str | None:
    """Return the edited file of a class. Without sources, that is its name in its package."""
    in_package = PurePosixPath(owner).parent / code.source_files[owner]
    if edited is None:
        return str(in_package)
    # Kotlin's and Scala's folders need not match their packages.
    named = sorted(path for path in edited if path.endswith(f"/{in_package.name}") or path == in_package.name)
    return next((path for path in named if path.endswith(str(in_package))), next(iter(named), None))


def _unbuilt(files: FileChanges) -> list[str]:
    """Return the edited sources, tests apart, for which neither side has a class of that name."""
    sources = [path for path in files.tree.edited or () if _SOURCE.search(path) and not _TEST.search(path)]
    classes = files.base.classes | files.head.classes if sources else set()
    simple_names = {name.rpartition("/")[2].removesuffix("Kt") for name in classes}
    return sorted(path for path in sources if PurePosixPath(path).stem not in simple_names)
