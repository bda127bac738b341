"""The Invoke tasks. Each converts its flags and calls one function in commands/."""

from invoke.collection import Collection

from benchwhy.tasks.diagnosing import explain, profile
from benchwhy.tasks.measuring import compare, report, run
from benchwhy.tasks.preparing import build, cache, doctor, init, install_profiler, list_benchmarks

ns = Collection(build, list_benchmarks, run, compare, profile, explain, report, install_profiler, doctor, init, cache)
