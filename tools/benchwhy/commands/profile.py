"""`profile`."""

from benchwhy import quantities, store
from benchwhy.build import jdk
from benchwhy.commands import session, single
from benchwhy.commands.session import Session
from benchwhy.deadlock import agent
from benchwhy.errors import FailureError, UserError, suggest
from benchwhy.findings import Profile
from benchwhy.harnesses.bench import Bench
from benchwhy.profiler import install
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.sitting import ASYNC_MODES, MODES, Sitting
from benchwhy.progress import Progress
from benchwhy.report import names
from benchwhy.report.model import Report
from benchwhy.request import Ref, Request
from benchwhy.results import Run


def profile(request: Request, ref: Ref, mode: str = "cpu", *, jfr: bool = False) -> Report:
    """Profile one benchmark, in a fork of its own for each profiler and each combination of parameters."""
    wanted = _modes(mode, jfr=jfr)
    request = single.with_default_benchmark(request)
    if request.options.forks not in {None, 1}:
        raise UserError(
            f"profile runs exactly one fork, so JMH's -f {request.options.forks} cannot be used. Leave it out."
        )
    # Flame graphs are drawn by a Java program, whatever was profiled.
    drawing_jdk = (request.jdks or [jdk.find()])[0] if set(wanted) & set(ASYNC_MODES) else None

    def check(run: Run, bench: Bench, progress: Progress) -> None:
        named = [each for each in wanted if each in {mode, "jfr"}]
        if impossible := [each for each in named if each not in bench.modes]:
            raise UserError(
                f"The {request.project.harness} harness has no {impossible[0]} profile. "
                f"It has: {', '.join(bench.modes) or 'none'}."
            )
        bench.enrol_for_profiles(run, named)
        single.check_one_benchmark((case.benchmark for case in run.cases), "profile")
        if drawing_jdk:
            install.obtain(request.project, progress)

    def work(now: Session) -> None:
        converter = Converter(install.obtain(request.project, now.progress), drawing_jdk) if drawing_jdk else None
        for index, case in enumerate(now.run.cases):
            folder = now.folder / store.folder_name(case, index) if len(now.run.cases) > 1 else now.folder
            for each in (each for each in wanted if each in now.bench.modes):
                _sit(now, index, Sitting(case, Profile(each), now.folder, folder, converter))

    return session.conduct(request, "profile", [ref], work, check)


def _sit(now: Session, index: int, sitting: Sitting) -> None:
    """A failure is recorded, so that the other modes still run."""
    name = names.without_package(sitting.case.benchmark)
    now.progress.say(f"Profiling {name} ({index + 1} of {len(now.run.cases)}): {sitting.found.mode}")
    try:
        now.bench.profile(index, sitting)
    except (FailureError, UserError) as failure:
        sitting.found.failure = str(failure)
        sitting.case.hang = sitting.case.hang or (failure.hang if isinstance(failure, FailureError) else None)
    sitting.case.profiles.append(sitting.found)
    now.save(index)


def _modes(mode: str, *, jfr: bool) -> list[str]:
    known = {**{each: [each] for each in (*MODES, "deadlock")}, "all": list(MODES), "none": []}
    if mode not in known:
        raise UserError(
            f"--mode cannot be '{mode}'. {'Use --mode none --jfr.' if mode == 'jfr' else suggest(mode, known)}"
        )
    # The agent gets a fork of its own, as it would be in every other profile.
    wanted = [*known[mode], *["jfr"] * jfr, *["deadlock"] * (quantities.switch(agent.SWITCH) and mode != "deadlock")]
    if not wanted:
        raise UserError("--mode none records nothing by itself. Add --jfr, or choose another mode.")
    return wanted
