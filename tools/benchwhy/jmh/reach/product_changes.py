"""The changes that are left when those of some benchmarks' own code are taken away."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

from benchwhy.changes.code_changes import owner_of
from benchwhy.changes.file_changes import SideFiles
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.reach.change_set import Changes, is_generated

_ANONYMOUS_PART = re.compile(r"\$\d.*")


def left_in_head(changes: Changes, head: SideFiles, removed: Sequence[Benchmark], helpers: Set[str]) -> Changes:
    """Return the changes to what the head still has, outside some removed benchmarks and the files of their helpers."""
    code = changes.code
    own = _classes_of(removed)

    def is_left_out(name: str) -> bool:
        owner = owner_of(name)
        is_own = _ANONYMOUS_PART.sub("", owner) in own or code.source_files.get(owner) in helpers
        return is_own or is_generated(name) or name in code.deleted

    files = {path for path in changes.files if (head.folder / path).is_file()}
    return Changes(code.without(is_left_out), changes.resources & head.checksums.keys(), files, changes.data & files)


def without_renaming(changes: Changes, renamed: Sequence[Benchmark]) -> Changes:
    """Return the changes but for the old names of some benchmarks whose code has stayed the same."""
    code = changes.code
    top_levels = {name.partition("$")[0] for name in _classes_of(renamed)}

    def is_left_out(name: str) -> bool:
        is_own = owner_of(name).partition("$")[0] in top_levels
        return is_generated(name) or (is_own and name in code.deleted)

    return replace(changes, code=code.without(is_left_out))


def _classes_of(benchmarks: Sequence[Benchmark]) -> set[str]:
    return {name.replace(".", "/") for benchmark in benchmarks for name in benchmark.classes}
