"""`explain`."""

from typing import cast

from benchwhy.config.refs import Ref
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.jmh import iterations
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.profiling.explanation import DifferentialProfile
from benchwhy.harnesses.kinds.jmh import JmhHarness
from benchwhy.harnesses.request import Request
from benchwhy.model import run
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.report import Report
from benchwhy.model.run import Plan, Run
from benchwhy.profiler import bytecode, install
from benchwhy.profiler.convert import Converter
from benchwhy.runner import sessions, single_benchmark
from benchwhy.runner.sessions import Session
from benchwhy.store import run_store
from benchwhy.system.download import UnreachableError
from benchwhy.system.progress import Progress


def explain(request: Request, base: Ref, head: Ref, pairs: int | None = None) -> Report:
    """Tell which methods account for the change in one benchmark."""
    check_harness(request)
    request = single_benchmark.with_default_benchmark(request)

    def check(run: Run, bench: Harness, progress: Progress) -> None:
        single_benchmark.check_one_benchmark((case.benchmark for case in run.cases), "explain")
        if all(case.only_in for case in run.cases):
            case = run.cases[0]
            advice = " --overlay runs it on the base's code." if case.only_in == "head" else ""
            raise UserError(f"{case.benchmark} is in the {case.only_in} only, so it has no change to explain.{advice}")
        bench.narrow(run, lambda case: not case.only_in)
        install.obtain(request.project, progress)

    def work(now: Session) -> None:
        for index, series in now.bench.series(now.run, now.folder).items():
            case = series.case
            # A pair without the profiler gives the control something to check.
            series.add_pair()
            if not case.has_failed:
                series.check(slower=False)
            case.failure, case.base_failure, case.trials = case.failure or case.base_failure, None, []
            try:
                if case.plan and not case.failure:
                    inquiry = investigate(now, index, case.plan, pairs, case.pilot_seconds)
                    case.plan, case.trials = inquiry.plan, inquiry.trials
                    case.jvm_flags = inquiry.subject.flags(inquiry.plan.heap)
            except FailureError as failure:
                case.fail(failure)
            now.save(index)

    return sessions.conduct(request, "explain", [base, head], work, check)


def check_harness(request: Request) -> None:
    """Refuse a harness whose operations benchwhy cannot count while a profiler runs."""
    if request.project.harness != "jmh":
        raise UserError("An explanation needs a JMH benchmark. Here, run `profile --ref REF` for each side.")


def investigate(
    now: Session, index: int, plan: Plan, pairs: int | None = None, spent_seconds: float = 0
) -> DifferentialProfile:
    """Profile both sides of a case, and add the explanation to it."""
    case, subject = now.run.cases[index], _subject(now, index)
    head, name = subject.launches[-1], run.without_package(case.benchmark)
    converter = Converter(install.obtain(now.request.project, now.progress), head.jmh.jdk)
    try:
        reader = bytecode.obtain(now.request.project, head.jmh.jdk, now.progress)
    except UnreachableError as fault:
        reader = None
        now.progress.say(f"The suspects will have no file or line. {fault}")
    seconds = iterations.with_jmh_options(now.request.measuring, head).measure_seconds
    inquiry = DifferentialProfile(subject, plan, converter, reader, seconds)
    found = inquiry.explain(pairs, spent_seconds, lambda count: now.progress.say(f"Explaining {name}: pair {count}"))
    graphs = inquiry.draw(now.folder / "explain" / run_store.folder_name(case, index), name)
    found.files = {role: file.relative_to(now.folder).as_posix() for role, file in graphs.items()}
    case.explanation = found
    now.save(index)
    return inquiry


def _subject(now: Session, index: int) -> JmhCase:
    return cast("JmhHarness", now.bench).subject(index, now.folder)
