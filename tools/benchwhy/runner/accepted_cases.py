"""The cases of a run that an acceptance covers."""

from collections.abc import Iterator

from benchwhy.analysis import summary
from benchwhy.model.case import Case
from benchwhy.model.report import Growth
from benchwhy.model.run import AcceptedCase, Run


def among(run: Run, accepted: Run) -> list[AcceptedCase]:
    """Return the cases of a run that are slower in an accepted run, which may be the same or an earlier one."""
    keys = {_key(case, accepted) for case in _slower(accepted)}
    return list(dict.fromkeys(AcceptedCase.of(case.spec) for case in run.cases if _key(case, run) in keys))


def _slower(run: Run) -> Iterator[Case]:
    """Yield the cases that are slower, and those of a sweep that grows faster."""
    report = summary.summarise(run)
    sweeps = [sweep for sweep in report.growth if sweep.verdict == "slower"]
    for case, judged in zip(run.cases, report.cases, strict=True):
        if judged.verdict == "slower" or any(_is_in(case, sweep) and judged.java == sweep.java for sweep in sweeps):
            yield case


def _is_in(case: Case, sweep: Growth) -> bool:
    has_params = sweep.params.items() <= case.spec.params.items()
    return case.spec.benchmark == sweep.benchmark and case.spec.mode == sweep.mode and has_params


def _key(case: Case, run: Run) -> tuple[object, ...]:
    """Return what a case is known by in any run. The numbers of its sides, and a JDK's update, depend on the worker."""
    java = run.sides[case.spec.sides[-1]].java or ""
    return case.spec.benchmark, case.id.params, case.spec.mode, java.partition(".")[0]
