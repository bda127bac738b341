"""`profile`."""

from benchwhy.commands import session, single
from benchwhy.commands.request import Ref, Request
from benchwhy.commands.session import Launches, Session
from benchwhy.errors import UserError, suggest
from benchwhy.profiler import install, modes
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.modes import ASYNC_MODES, MODES, Sitting
from benchwhy.progress import Progress
from benchwhy.report import names
from benchwhy.report.model import Report
from benchwhy.results import Run


def profile(request: Request, ref: Ref, mode: str = "cpu", *, jfr: bool = False) -> Report:
    """Profile one benchmark, in a fork of its own for each profiler and each combination of parameters."""
    wanted = _modes(mode, jfr=jfr)
    request = single.with_default_benchmark(request)
    if request.options.forks not in {None, 1}:
        raise UserError(
            f"profile runs exactly one fork, so JMH's -f {request.options.forks} cannot be used. Leave it out."
        )
    needs_async = bool(set(wanted) & set(ASYNC_MODES))

    def check(run: Run, launches: Launches, progress: Progress) -> None:
        single.check_one_benchmark(run, "profile")
        for each in wanted:
            if each in {mode, "jfr"}:
                modes.check_possible(launches[0][0], each)
        if needs_async:
            install.obtain(request.project, progress)

    def work(now: Session) -> None:
        converter = Converter(install.obtain(request.project, now.progress), request.jdks[0]) if needs_async else None
        for index, case in enumerate(now.run.cases):
            folder = now.folder / single.folder_name(case, index) if len(now.run.cases) > 1 else now.folder
            sitting = Sitting(case, now.launches[index][0], request.wishes, now.folder, folder)
            for each in wanted:
                now.progress.say(
                    f"Profiling {names.without_package(case.benchmark)} ({index + 1} of {len(now.run.cases)}): {each}"
                )
                case.profiles.append(sitting.profile(each, converter))
                now.save(index)

    return session.conduct(request, "profile", [ref], work, check)


def _modes(mode: str, *, jfr: bool) -> list[str]:
    known = {**{each: [each] for each in MODES}, "all": list(MODES), "none": []}
    if mode not in known:
        raise UserError(
            f"--mode cannot be '{mode}'. {'Use --mode none --jfr.' if mode == 'jfr' else suggest(mode, known)}"
        )
    if mode == "none" and not jfr:
        raise UserError("--mode none records nothing by itself. Add --jfr, or choose another mode.")
    return known[mode] + ["jfr"] * jfr
