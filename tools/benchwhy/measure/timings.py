"""How long a project's cases took to reach a first verdict in earlier runs on this machine."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import msgspec

from benchwhy.model.case import Candidate, Case
from benchwhy.system import atomic, cache

# About as many pairs as a first verdict takes.
USUAL_PAIRS = 6

# The seconds of each case, by checksums of its benchmark and then of itself.
_Timings = dict[str, dict[str, float]]


def estimate(
    cases: Sequence[Candidate], project: Path, from_declaration: Callable[[Candidate], float], at_once: float = 1
) -> None:
    """Set each case's expected time: its own from earlier, or else its method's, or else its declaration's.

    Cases that are measured `at_once` share their time.
    """
    earlier = _load(project)
    usual = {benchmark: fmean(by_case.values()) for benchmark, by_case in earlier.items() if by_case}
    for case in cases:
        benchmark, key = _keys(case)
        seconds = earlier.get(benchmark, {}).get(key) or usual.get(benchmark)
        case.allocation.expected_seconds = (
            round((seconds or from_declaration(case)) / at_once, 1) if case.is_due else None
        )


def remember(cases: Sequence[Case], project: Path) -> None:
    """Store the time of the cases that came to a verdict's worth of pairs."""
    with cache.lock(_file(project)):
        timings = defaultdict(dict, _load(project))
        for case in cases:
            evidence = case.evidence
            is_checked = evidence.controls or evidence.control_waiver
            lacks_control = evidence.plan and evidence.plan.needs_control and not is_checked
            if evidence.measured > 1 and not (lacks_control or evidence.has_failed):
                pair_seconds = evidence.measured_seconds / evidence.measured
                benchmark, key = _keys(case)
                timings[benchmark][key] = evidence.pilot_seconds + USUAL_PAIRS * pair_seconds
        atomic.write(_file(project), msgspec.json.encode(timings))


def _keys(case: Candidate) -> tuple[str, str]:
    return cache.fingerprint(case.spec.benchmark), cache.fingerprint(case.spec.params, case.spec.mode)


def _file(project: Path) -> Path:
    return cache.folder("timings") / f"{cache.fingerprint(project)}.json"


def _load(project: Path) -> _Timings:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(_file(project).read_bytes(), type=_Timings)
    return {}
