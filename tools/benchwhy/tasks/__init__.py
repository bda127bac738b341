"""The Invoke tasks. Each checks its flags, and only then imports and calls its command, which loads numpy and scipy."""

from invoke.collection import Collection

from benchwhy.tasks.diagnose import bisect, explain, profile
from benchwhy.tasks.files import announce, diff, history, report
from benchwhy.tasks.measure import compare, run, scale, trace
from benchwhy.tasks.setup import build, cache, ci, doctor, init, install_agent, install_profiler, list_benchmarks

ns = Collection(
    *(build, list_benchmarks, run, compare, trace, scale, profile, explain, bisect),
    *(diff, report, history, announce, ci),
    *(install_profiler, install_agent, doctor, init, cache),
)
