"""The Invoke tasks. Each converts its flags and calls one function in commands/."""

from invoke.collection import Collection

from benchwhy.tasks.diagnosing import explain, profile
from benchwhy.tasks.files import diff, report
from benchwhy.tasks.measuring import compare, run, scale
from benchwhy.tasks.preparing import build, cache, doctor, init, install_agent, install_profiler, list_benchmarks

ns = Collection(
    build,
    list_benchmarks,
    run,
    compare,
    scale,
    profile,
    explain,
    diff,
    report,
    install_profiler,
    install_agent,
    doctor,
    init,
    cache,
)
