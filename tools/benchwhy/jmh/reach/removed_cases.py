"""Cases that only the base has. They are traced, so that deleting a benchmark cannot hide a slowdown."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec import structs

from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach.selector import Selected
from benchwhy.jvm import classpath
from benchwhy.model.case import Candidate
from benchwhy.model.reach import Reach


@dataclass(frozen=True)
class RemovedCase:
    """A case's launch in the base, the head's module to look for its code in, and the source files of no product."""

    launch: Launch
    head: JmhBuild
    helpers: Set[str]


def closest(base: JmhBuild, heads: Sequence[JmhBuild]) -> JmhBuild:
    """Return the head's module that has the most classes of one that the head lacks."""
    files = _files(tuple(base.build.classpath))
    return max(heads, key=lambda head: len(files & _files(tuple(head.build.classpath))))


def record(removed: Sequence[Candidate], results: Sequence[Selected]) -> None:
    """Give each case the changes that its trace shows. One that is neither traced nor broken is `untraced`."""
    impacts = {case: impact for result in results for case, impact in result.impacts.items()}
    settled = impacts.keys() | {case for result in results for case in result.broken}
    for case in removed:
        if (impact := impacts.get(case.id)) and impact.changes:
            case.impact = structs.replace(impact, possible_changes=[])
        else:
            case.impact.reach = None if case.id in settled else Reach("untraced")


@cache
def _files(entries: tuple[Path, ...]) -> frozenset[str]:
    return frozenset(classpath.checksums(entries))
