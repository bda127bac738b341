"""Short names that still tell the cases of one report apart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from benchwhy.model.names import without_package
from benchwhy.text.messages import Messages


class Named(Protocol):
    """The fields that identify a case."""

    benchmark: str
    params: dict[str, str]
    mode: str
    java: str | None
    threads: int | None


def labels(cases: Sequence[Named], messages: Messages) -> list[str]:
    """Name each case. Its package, mode, threads and JDK are added only where another case differs in nothing else."""
    full_names: dict[str, set[str]] = defaultdict(set)
    modes: dict[str, set[str]] = defaultdict(set)
    threads: dict[str, set[int]] = defaultdict(set)
    for case in cases:
        threads[case.benchmark].update([case.threads] if case.threads else [])
        full_names[without_package(case.benchmark)].add(case.benchmark)
        modes[case.benchmark].add(case.mode)
    several_jdks = len({case.java for case in cases} - {None}) > 1
    names = []
    for case in cases:
        short = without_package(case.benchmark)
        details = [f"{name}={value}" for name, value in case.params.items()]
        if len(modes[case.benchmark]) > 1:
            details.append(case.mode)
        if len(threads[case.benchmark]) > 1:
            details.append(messages.text("join.threads", count=case.threads))
        if several_jdks and case.java is not None:
            details.append(f"JDK {case.java}")
        name = short if len(full_names[short]) == 1 else case.benchmark
        names.append(f"{name} ({', '.join(details)})" if details else name)
    return names
