"""The tasks that get a project or a machine ready."""

from invoke.context import Context

from benchwhy.tasks.flags import BuildFlags, OneSideFlags, SelectionFlags
from benchwhy.tasks.wrapper import jmh_arguments, task


@task(
    "init",
    module="The folder of the benchmarks' module. Default: the one that has most.",
    install_from="What the workflows have pip install, such as git+URL@COMMIT. Default: where this benchwhy came from.",
)
def init(
    _: Context,
    project: str = ".",
    module: str | None = None,
    build_java: str | None = None,
    install_from: str | None = None,
) -> None:
    """Write a benchwhy.toml and GitHub workflows for a project."""
    from pathlib import Path

    from benchwhy.commands import init as command
    from benchwhy.config import settings

    print(command.init(settings.open_project(Path(project).expanduser()), module, build_java, install_from))


@task("build")
def build(_: Context, side: OneSideFlags, building: BuildFlags) -> None:
    """Build a ref's benchmarks, and print their class path or folder."""
    from benchwhy.commands import build as command
    from benchwhy.tasks import requests

    print(*command.build(requests.request(building), requests.one_ref(side)), sep="\n")


@task("list")
def list_benchmarks(_: Context, side: OneSideFlags, building: BuildFlags, choosing: SelectionFlags) -> None:
    """List a ref's benchmarks, with their modes and parameters."""
    from benchwhy.commands import listing as command
    from benchwhy.system import streams
    from benchwhy.tasks import requests

    asked = requests.request(building, choosing)
    for line in command.listing(asked, requests.one_ref(side)):
        print(streams.printable(line))


@task("cache", clear="Remove every build that no run is using.")
def cache(_: Context, clear: bool = False, project: str = ".") -> None:
    """Show how much room the cached builds take, or remove them."""
    from pathlib import Path

    from benchwhy.commands import cache
    from benchwhy.config import settings

    print(cache.describe_cache(settings.open_project(Path(project).expanduser()), clear=clear))


@task(
    "install-profiler",
    source="auto, release or maven. Default: BENCHWHY_PROFILER_SOURCE, or the setting, or auto.",
    mirror="The URL of a folder that holds the release's archives.",
)
def install_profiler(_: Context, source: str | None = None, mirror: str | None = None, project: str = ".") -> None:
    """Install async-profiler in the cache, and print the library's path."""
    from pathlib import Path

    from benchwhy.config import settings
    from benchwhy.profiler import install

    print(install.obtain(settings.open_project(Path(project).expanduser()), source, mirror).library)


@task("install-agent", mirror="The URL of a folder that holds ASM's jars, for a machine without Maven.")
def install_agent(_: Context, mirror: str | None = None, project: str = ".") -> None:
    """Make the lock-order agent in the cache, and print the path of its jar."""
    from pathlib import Path

    from benchwhy.config import settings
    from benchwhy.deadlock import agent
    from benchwhy.system import jdk

    print(agent.obtain(settings.open_project(Path(project).expanduser()), jdk.find(), mirror))


@task(
    "doctor",
    benchmark="NAME of the benchmark to compare with itself. Default: the one in benchwhy.toml, or the first.",
    pairs="How many pairs to measure. Default: 8.",
)
def doctor(context: Context, building: BuildFlags, choosing: SelectionFlags, pairs: str | None = None) -> None:
    """Check the toolchain and the machine, and measure how small a change it can resolve."""
    from benchwhy.commands import doctor as command
    from benchwhy.system import secrets, streams
    from benchwhy.tasks import requests

    asked = requests.request(building, choosing, jmh=jmh_arguments(context))
    for finding in command.examine(asked, requests.count(asked, "--pairs", pairs, 3)):
        print(streams.printable(secrets.redact(finding)), flush=True)
