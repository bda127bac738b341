"""`doctor`."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

import psutil

from benchwhy.analysis import samples
from benchwhy.builds import artifacts
from benchwhy.config.refs import Ref
from benchwhy.model.case import Case
from benchwhy.model.errors import FailureError
from benchwhy.profiler import install
from benchwhy.runner import checks, harness_kinds
from benchwhy.runner.request import Request
from benchwhy.stats import t_interval, verdict
from benchwhy.system import cache, console, jdk, machine, processes
from benchwhy.text import number_format

_PAIRS = 8
_MINUTE = 60
_BUSY_PER_CENT = 25


def examine(request: Request, pairs: int | None = None) -> Iterator[str]:
    """Yield findings about the toolchain and the machine, and then what a comparison can resolve here."""
    yield from _toolchain(request)
    yield from _machine()
    if _has_fork_pairs(request):
        yield _resolution(request, pairs or _PAIRS)
    else:
        yield "noise     Compare a ref with itself to see it: `benchwhy compare --base HEAD --head HEAD --all`."


def _has_fork_pairs(request: Request) -> bool:
    """Tell whether the project's harness measures brief pairs of forks, whose scatter shows the machine's noise."""
    return harness_kinds.of_kind(request.project.harness).can_screen


def _toolchain(request: Request) -> Iterator[str]:
    yield f"git       {processes.capture([processes.require('git'), '--version']).out.strip()}"
    for installed in dict.fromkeys([*request.benchmarks.jdks, *jdk.installed()]):
        used = " (used)" if installed in request.benchmarks.jdks[:1] else ""
        yield f"JDK       {installed.version} in {installed.home}{used}"
    maven = artifacts.find_maven(request.project.folder)
    yield f"Maven     {maven or 'not found. Install it, or add ./mvnw to the project.'}"
    yield from (f"{name.title():10}{path}" for name in ("gradle", "go") if (path := shutil.which(name)))
    profiler = install.installed(request.project)
    yield f"profiler  {profiler.library if profiler else 'not installed yet. `profile` installs it on first use.'}"
    builds = cache.folder("builds")
    yield f"cache     {builds.parent}, {number_format.size(shutil.disk_usage(builds).free)} free"


def _machine() -> Iterator[str]:
    host = machine.describe()
    free = number_format.size(machine.free_memory())
    yield f"machine   {host.processor}, {host.cpus:g} CPUs, {free} of memory free"
    if not machine.usable_cpus():
        yield "          Threads cannot be pinned on this system, so pairs will scatter more."
    elif host.cpus < len(machine.usable_cpus()):
        yield "          The container's CPU quota can stall a fork in mid-turn. A CPU set (--cpuset-cpus) is steadier."
    if host.cpus < 2:
        yield "          With one CPU, the JIT and the collector take their time from the benchmark."
    busy = psutil.cpu_percent(0.5)
    yield f"load      {busy:.0f}% of the CPUs in use" + (
        ". Verdicts still hold, but take longer." if busy > _BUSY_PER_CENT else ""
    )


def _resolution(request: Request, pairs: int) -> str:
    on_one_jdk = replace(request, benchmarks=replace(request.benchmarks, jdks=request.benchmarks.jdks[:1]))
    harness = harness_kinds.build(checks.with_default_benchmark(on_one_jdk).benchmarks, [Ref(same_as_head=True), Ref()])
    case = next(case for case in harness.discover() if isinstance(case, Case) and not case.evidence.has_failed)
    [sampler] = filter(None, [harness.sampler(case, cache.folder("doctor"), 1, request.criteria.gate)])
    console.say("Comparing {name} with itself", name=case.spec.benchmark)
    with machine.exclusive():
        while case.evidence.measured < pairs and not case.evidence.has_failed:
            sampler.add_pair()
    if failure := case.evidence.failure or case.evidence.base_failure:
        error = FailureError("")
        error.failure = failure
        raise error
    spread = t_interval.stdev(samples.log_changes_in_time(case))
    in_a_minute = int((_MINUTE - case.evidence.pilot_seconds) / sampler.seconds_per_pair)
    smallest = verdict.resolvable(spread, in_a_minute)
    return (
        f"noise     A pair of identical forks takes {sampler.seconds_per_pair:.1f} s, and differs by {spread:.2%}"
        f" (standard deviation of {pairs}).\n"
        f"          In a minute, this machine resolves a change of {smallest:.1%} in {case.spec.benchmark}."
    )
