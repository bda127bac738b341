"""`profile`."""

from benchwhy.config import quantities
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.findings import Profile
from benchwhy.model.names import without_package
from benchwhy.model.report import Report
from benchwhy.profiler import install
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.profile_job import ASYNC_MODES, MODES, ProfileJob
from benchwhy.runner import checks, sessions, stages
from benchwhy.runner.request import Request
from benchwhy.runner.sessions import Session
from benchwhy.store import run_store
from benchwhy.system import console, jdk
from benchwhy.text.translation import suggest, translate


def profile(request: Request, ref: Ref, mode: str | None = None, *, jfr: bool = False) -> Report:
    """Profile one benchmark, in a fork of its own for each profiler and each combination of parameters."""
    has_profilers = bool(request.benchmarks.options.profilers)
    if mode is None:
        mode = "none" if has_profilers else "cpu"
    modes = _modes(mode, jfr=jfr, has_profilers=has_profilers)
    request = checks.with_default_benchmark(request)
    if (forks := request.benchmarks.options.forks) not in {None, 1}:
        raise UserError("profile runs exactly one fork, so JMH's -f {forks} cannot be used. Leave it out.", forks=forks)
    # Flame graphs are drawn by a Java program, whatever was profiled.
    drawing_jdk = (request.benchmarks.jdks or [jdk.find()])[0] if set(modes) & {*ASYNC_MODES, "jit"} else None
    with sessions.start(request, "profile", [ref]) as session:
        stages.build(session)
        stages.discover(session)
        _check_modes(session, [named for named in modes if named in {mode, "jfr"}])
        checks.one_benchmark(session.candidates, "profile")
        converter = Converter(install.obtain(request.project), drawing_jdk) if drawing_jdk else None
        cases = session.run.cases = session.cases_so_far()
        session.store()
        for index, case in enumerate(cases):
            folder = session.folder / run_store.folder_name(case, index) if len(cases) > 1 else session.folder
            for possible in (wanted for wanted in modes if wanted in session.harness.modes):
                _run_job(session, ProfileJob(case, Profile(possible), session.folder, folder, converter))
    return session.report


def _check_modes(session: Session, modes: list[str]) -> None:
    kind = session.request.project.harness
    known = ", ".join(session.harness.modes) or translate("none")
    for mode in modes:
        if mode not in session.harness.modes:
            raise UserError(
                "The {kind} harness has no {mode} profile. It has: {known}.", kind=kind, mode=mode, known=known
            )
    session.harness.check_profile(modes)


def _run_job(session: Session, job: ProfileJob) -> None:
    """Run one profiler on one case. A failure is recorded, so that the other modes still run."""
    case = job.case
    number = session.number(job.case)
    count = len(session.run.cases)
    name = without_package(case.spec.benchmark)
    console.say(
        "Profiling {name} ({number} of {count}): {mode}", name=name, number=number, count=count, mode=job.profile.mode
    )
    try:
        session.harness.profile(job)
    except (FailureError, UserError) as error:
        job.profile.failure = error.failure
        case.evidence.hang = case.evidence.hang or (error.hang if isinstance(error, FailureError) else None)
    case.diagnosis.profiles.append(job.profile)
    session.save(case)


def _modes(mode: str, *, jfr: bool, has_profilers: bool) -> list[str]:
    known = {**{name: [name] for name in (*MODES, "jit", "deadlock")}, "all": list(MODES), "none": []}
    if mode not in known:
        hint = translate("Use --mode none --jfr.") if mode == "jfr" else suggest(mode, known)
        raise UserError("--mode cannot be '{mode}'. {hint}", mode=mode, hint=hint)
    wanted = [*known[mode], *(["jfr"] if jfr else []), *(["jmh"] if has_profilers else [])]
    # The agent gets a fork of its own, as it would be in every other profile.
    if quantities.switch(agent.SWITCH) and mode != "deadlock":
        wanted.append("deadlock")
    if not wanted:
        raise UserError("--mode none records nothing by itself. Add --jfr, or choose another mode.")
    return wanted
