"""The tasks that get a project or a machine ready."""

from benchwhy.model.errors import Status
from benchwhy.system import streams
from benchwhy.tasks.flags import BUILD, ONE_SIDE, SELECTION, Flags
from benchwhy.tasks.wrapper import task


@task(
    "init",
    ["project", "module", "build_java"],
)
def init(
    flags: Flags,
    install_from: str | None = None,
    ci: str = "github",
    advisory: bool = False,
    nightly: bool = False,
    diagnostics: bool = False,
) -> None:
    """Write a benchwhy.toml and a check of pull requests for a project."""
    from benchwhy.tasks import requests

    project = requests.open_project(flags)
    from benchwhy.ci.workflows import Wanted
    from benchwhy.commands.init import init

    print(init(project, flags.module, flags.build_java, install_from, Wanted(ci, advisory, nightly, diagnostics)))


@task("ci", ["lang"])
def ci(_: Flags, job: str | None = None, prepare: bool = False) -> Status:
    """Do a job of the workflows that `init` writes."""
    if prepare:
        from benchwhy.ci.hosts import github_preparation

        github_preparation.prepare()
        return Status.FINE
    from benchwhy.commands.ci import ci

    return ci(job)


@task("build", [*ONE_SIDE, *BUILD])
def build(flags: Flags) -> None:
    """Build a ref's benchmarks, and print their class path or folder."""
    from benchwhy.tasks import requests

    request, ref = requests.request(flags), requests.one_ref(flags)
    from benchwhy.commands.build import build

    print(*build(request, ref), sep="\n")


@task("list", [*ONE_SIDE, *BUILD, *SELECTION])
def list_benchmarks(flags: Flags) -> None:
    """List a ref's benchmarks, with their modes and parameters."""
    from benchwhy.tasks import requests

    request, ref = requests.request(flags), requests.one_ref(flags)
    from benchwhy.commands.listing import listing

    for line in listing(request, ref):
        print(streams.printable(line))


@task("cache", ["project"])
def cache(flags: Flags, clear: bool = False) -> None:
    """Show how much room the cached builds take, or remove them."""
    from benchwhy.tasks import requests

    project = requests.open_project(flags)
    from benchwhy.commands.cache import describe_cache

    print(describe_cache(project, clear=clear))


@task("install-profiler", ["project"])
def install_profiler(flags: Flags, source: str | None = None, mirror: str | None = None) -> None:
    """Install async-profiler in the cache, and print the library's path."""
    from benchwhy.tasks import requests

    project = requests.open_project(flags)
    from benchwhy.commands import install

    print(install.profiler(project, source, mirror))


@task("install-agent", ["project"], mirror="URL: A folder that holds ASM's jars, for a machine without Maven.")
def install_agent(flags: Flags, mirror: str | None = None) -> None:
    """Make the lock-order agent in the cache, and print the path of its jar."""
    from benchwhy.tasks import requests

    project = requests.open_project(flags)
    from benchwhy.commands import install

    print(install.agent(project, mirror))


@task(
    "doctor",
    [*BUILD, *SELECTION, "pairs"],
    takes_jmh_options=True,
    benchmark="NAME: The benchmark to compare with itself. Default: the one in benchwhy.toml, or the first.",
    pairs="N: How many pairs to measure. Default: 8.",
)
def doctor(flags: Flags) -> None:
    """Check the toolchain and the machine, and measure how small a change it can resolve."""
    from benchwhy.system import secrets
    from benchwhy.tasks import requests

    request = requests.request(flags)
    pairs = requests.count(request, "--pairs", flags.pairs, least=3)
    from benchwhy.commands.doctor import examine

    for finding in examine(request, pairs):
        print(streams.printable(secrets.redact(finding)), flush=True)
