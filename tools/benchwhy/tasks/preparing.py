"""The tasks that get a project or a machine ready."""

from collections.abc import Sequence

from invoke.context import Context

from benchwhy.tasks.wrapper import jmh_arguments, task


@task("build")
def build(
    _: Context, ref: str | None = None, pr: str | None = None, project: str = ".", java: Sequence[str] = ()
) -> None:
    """Build a ref's benchmarks, and print their class path."""
    from benchwhy.commands import builds, request

    print(*builds.build(request.read(project, java), request.read_ref(ref, pr, "--ref")), sep="\n")


@task("list")
def list_benchmarks(
    _: Context,
    ref: str | None = None,
    pr: str | None = None,
    project: str = ".",
    benchmark: Sequence[str] = (),
    java: Sequence[str] = (),
) -> None:
    """List a ref's benchmarks, with their modes and parameters."""
    from benchwhy.commands import builds, request
    from benchwhy.report.terminal import printable

    lines = builds.listing(request.read(project, java, benchmark=benchmark), request.read_ref(ref, pr, "--ref"))
    print(*map(printable, lines), sep="\n")


@task(
    "install-profiler",
    source="auto, release or maven. Default: BENCHWHY_PROFILER_SOURCE, or the setting, or auto.",
    mirror="The URL of a folder that holds the release's archives.",
)
def install_profiler(_: Context, source: str | None = None, mirror: str | None = None, project: str = ".") -> None:
    """Install async-profiler in the cache, and print the library's path."""
    from pathlib import Path

    from benchwhy import settings
    from benchwhy.profiler import install
    from benchwhy.progress import Progress

    print(install.obtain(settings.open_project(Path(project).expanduser()), Progress(), source, mirror).library)


@task(
    "doctor",
    benchmark="NAME of the benchmark to compare with itself. Default: the one in benchwhy.toml, or the first.",
    pairs="How many pairs to measure. Default: 8.",
)
def doctor(
    context: Context,
    project: str = ".",
    benchmark: Sequence[str] = (),
    param: Sequence[str] = (),
    java: Sequence[str] = (),
    pairs: str | None = None,
) -> None:
    """Check the toolchain and the machine, and measure how small a change it can resolve."""
    from benchwhy.commands import doctor as command
    from benchwhy.commands import request

    asked = request.read(project, java, benchmark=benchmark, param=param, jmh=jmh_arguments(context))
    for finding in command.examine(asked, asked.count("--pairs", pairs, 3)):
        print(finding, flush=True)
