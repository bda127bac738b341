"""`profile`."""

from benchwhy.config import quantities
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import Request
from benchwhy.model import run
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.findings import Profile
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.profiler import install
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.profile_job import ASYNC_MODES, MODES, ProfileJob
from benchwhy.runner import sessions, single_benchmark
from benchwhy.runner.sessions import Session
from benchwhy.store import run_store
from benchwhy.system import jdk
from benchwhy.system.progress import Progress
from benchwhy.text.translation import suggest


def profile(request: Request, ref: Ref, mode: str = "cpu", *, jfr: bool = False) -> Report:
    """Profile one benchmark, in a fork of its own for each profiler and each combination of parameters."""
    wanted = _modes(mode, jfr=jfr)
    request = single_benchmark.with_default_benchmark(request)
    if request.options.forks not in {None, 1}:
        raise UserError(
            f"profile runs exactly one fork, so JMH's -f {request.options.forks} cannot be used. Leave it out."
        )
    # Flame graphs are drawn by a Java program, whatever was profiled.
    drawing_jdk = (request.jdks or [jdk.find()])[0] if set(wanted) & set(ASYNC_MODES) else None

    def check(run: Run, bench: Harness, progress: Progress) -> None:
        named = [each for each in wanted if each in {mode, "jfr"}]
        if impossible := [each for each in named if each not in bench.modes]:
            raise UserError(
                f"The {request.project.harness} harness has no {impossible[0]} profile. "
                f"It has: {', '.join(bench.modes) or 'none'}."
            )
        bench.enrol_for_profiles(run, named)
        single_benchmark.check_one_benchmark((case.benchmark for case in run.cases), "profile")
        if drawing_jdk:
            install.obtain(request.project, progress)

    def work(now: Session) -> None:
        converter = Converter(install.obtain(request.project, now.progress), drawing_jdk) if drawing_jdk else None
        for index, case in enumerate(now.run.cases):
            folder = now.folder / run_store.folder_name(case, index) if len(now.run.cases) > 1 else now.folder
            for each in (each for each in wanted if each in now.bench.modes):
                _sit(now, index, ProfileJob(case, Profile(each), now.folder, folder, converter))

    return sessions.conduct(request, "profile", [ref], work, check)


def _sit(now: Session, index: int, job: ProfileJob) -> None:
    """A failure is recorded, so that the other modes still run."""
    name = run.without_package(job.case.benchmark)
    now.progress.say(f"Profiling {name} ({index + 1} of {len(now.run.cases)}): {job.found.mode}")
    try:
        now.bench.profile(index, job)
    except (FailureError, UserError) as failure:
        job.found.failure = str(failure)
        job.case.hang = job.case.hang or (failure.hang if isinstance(failure, FailureError) else None)
    job.case.profiles.append(job.found)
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
