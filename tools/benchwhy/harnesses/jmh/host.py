"""A case's settings as the project's own JMH resolves them. BenchwhyHost.java is the other end."""

import functools
from pathlib import Path
from urllib.parse import quote_plus

import msgspec
from msgspec import Struct

from benchwhy.harnesses.jmh.driver import PACKAGE, JmhBuild
from benchwhy.model.errors import FailureError
from benchwhy.system import cache, processes


class BenchmarkParams(Struct, frozen=True):
    """What annotations, options and JMH's defaults come to. `plan` is JMH's own form of it, which a fork is sent.

    `processors` is what the JVM counts on this machine. `operations_a_call` holds for the warm-up.
    """

    threads: int
    processors: int
    unit_nanos: float
    timeout_seconds: float
    warmup_count: int
    warmup_seconds: float
    measure_count: int
    measure_seconds: float
    operations_a_call: float
    plan: bytes = b""


def resolve(harness: JmhBuild, arguments: list[str]) -> BenchmarkParams:
    """Return the settings of the case that BenchwhyHost's arguments name. Each distinct question starts one JVM."""
    java = (str(harness.jdk.tool("java")), "-XX:TieredStopAtLevel=1", "-cp", harness.classpath)
    return _ask(java, tuple(arguments), harness.build.workdir, tuple(harness.env.items()))


@functools.cache
def _ask(
    java: tuple[str, ...], arguments: tuple[str, ...], workdir: Path, env: tuple[tuple[str, str], ...]
) -> BenchmarkParams:
    with cache.scratch() as folder:
        # Encoded, so that the JVM's locale cannot garble a parameter.
        encoded = map(quote_plus, (str(folder), *arguments))
        done = processes.capture([*java, f"{PACKAGE}.BenchwhyHost", *encoded], cwd=workdir, env=dict(env))
        if done.status != 0:
            raise FailureError("plan", (done.err or done.out)[:1000], benchmark=arguments[0])
        params = msgspec.json.decode((folder / "params.json").read_bytes(), type=BenchmarkParams)
        return msgspec.structs.replace(params, plan=(folder / "plan").read_bytes())
