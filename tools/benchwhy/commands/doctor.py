"""`doctor`."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

import psutil

from benchwhy.analysis import costs
from benchwhy.builds import artifacts
from benchwhy.config.refs import Ref
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.harnesses.jmh import cases
from benchwhy.harnesses.jmh.building import sides
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.sampler import ForkSampler
from benchwhy.harnesses.request import Request
from benchwhy.model.errors import FailureError
from benchwhy.model.run import Case
from benchwhy.profiler import install
from benchwhy.runner import single_benchmark
from benchwhy.stats import t_interval, verdict
from benchwhy.system import cache, jdk, machine, processes
from benchwhy.system.progress import Progress
from benchwhy.text import number_format

_PAIRS = 8
_MINUTE = 60
_BUSY_PER_CENT = 25


def examine(request: Request, pairs: int | None = None) -> Iterator[str]:
    """Yield findings about the toolchain and the machine, and then what a comparison can resolve here."""
    yield from _toolchain(request)
    yield from _machine()
    if request.project.harness == "jmh":
        with Progress() as progress:
            yield _resolution(request, pairs or _PAIRS, progress)
    else:
        yield "noise     Compare a ref with itself to see it: `benchwhy compare --base HEAD --head HEAD`."


def _toolchain(request: Request) -> Iterator[str]:
    yield f"git       {processes.capture([processes.require('git'), '--version']).out.strip()}"
    for each in dict.fromkeys([*request.jdks, *jdk.installed()]):
        yield f"JDK       {each.version} in {each.home}{' (used)' if each in request.jdks[:1] else ''}"
    maven = artifacts.find_maven(request.project.folder)
    yield f"Maven     {maven or 'not found. Install it, or add ./mvnw to the project.'}"
    yield from (f"{name.title():10}{path}" for name in ("gradle", "go") if (path := shutil.which(name)))
    profiler = install.installed(request.project)
    yield f"profiler  {profiler.library if profiler else 'not installed yet. `profile` installs it on first use.'}"
    builds = cache.folder("builds")
    yield f"cache     {builds.parent}, {number_format.size(shutil.disk_usage(builds).free)} free"


def _machine() -> Iterator[str]:
    found = machine.describe()
    yield f"machine   {found.processor}, {found.cpus:g} CPUs, {number_format.size(machine.free_memory())} of memory free"
    if not machine.usable_cpus():
        yield "          Threads cannot be pinned on this system, so pairs will scatter more."
    elif found.cpus < len(machine.usable_cpus()):
        yield "          The container's CPU quota can stall a fork in mid-turn. A CPU set (--cpuset-cpus) is steadier."
    if found.cpus < 2:
        yield "          With one CPU, the JIT and the collector take their time from the benchmark."
    busy = psutil.cpu_percent(0.5)
    yield f"load      {busy:.0f}% of the CPUs in use" + (
        ". Verdicts still hold, but take longer." if busy > _BUSY_PER_CENT else ""
    )


def _resolution(request: Request, pairs: int, progress: Progress) -> str:
    harness = sides.prepare(request, [Ref()], progress)[0].head
    wanted = single_benchmark.with_default_benchmark(replace(request, jdks=request.jdks[:1])).selection
    choice = cases.choose([harness.catalog], wanted)[0]
    launches = [
        Launch(
            harness, declared, choice.mode, choice.params, request.options, DeadlockMonitor(Watchdog(request.timeouts))
        )
        for declared in choice.declared
        if declared
    ] * 2
    case = Case(choice.name, choice.params, choice.mode, [0, 1])
    series = ForkSampler(
        case, JmhCase(launches, [cache.folder("logs") / "doctor.log"] * 2), request.measuring, request.gate
    )
    progress.say(f"Comparing {choice.name} with itself")
    with machine.exclusive(progress.waiting):
        while len(case.trials) < pairs and not case.has_failed:
            series.add_pair()
    if case.has_failed:
        raise FailureError(case.failure or case.base_failure)
    spread = t_interval.stdev([costs.log_value(done) for done in case.trials])
    in_a_minute = int((_MINUTE - case.pilot_seconds) / series.seconds_per_pair)
    smallest = verdict.resolvable(spread, in_a_minute)
    return (
        f"noise     A pair of identical forks takes {series.seconds_per_pair:.1f} s, and differs by {spread:.2%}"
        f" (standard deviation of {pairs}).\n"
        f"          In a minute, this machine resolves a change of {smallest:.1%} in {choice.name}."
    )
