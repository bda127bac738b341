"""The trace of one JVM: what it ran, loaded and read. The agent in java/agent/ records it."""

import os
from collections import defaultdict
from pathlib import Path

import msgspec

from benchwhy.builds import agent_jar
from benchwhy.config.settings import Project
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_SOURCES = sorted(Path(__file__).parent.glob("java/agent/*.java"))
_END = b"end\t"


class Trace(msgspec.Struct, frozen=True):
    """A trace. Methods are named as `owner.signature`, and files by their paths in the build's folder."""

    methods: frozenset[str] = frozenset()
    set_up_methods: frozenset[str] = frozenset()  # Those that ran in a trial's set-up, and nowhere else.
    lambdas: frozenset[str] = frozenset()  # The targets of the lambdas and method references that were made.
    loaded: frozenset[str] = frozenset()
    unwoven: frozenset[str] = frozenset()  # Loaded classes that have no probes, so that any of their code may have run.
    reflected: frozenset[str] = frozenset()  # Classes whose methods were listed.
    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()  # Those that were listed.
    resources: frozenset[str] = frozenset()  # Asked for, whether or not they were there.
    lookups: frozenset[str] = frozenset()  # Class files that were asked for, whether or not they were there.
    variables: frozenset[str] = frozenset()  # An empty name stands for all of them.


def obtain_agent(project: Project, jdk: Jdk) -> Path:
    """Return the agent's jar, which runs on any JDK from 8. It is made on first use."""
    return agent_jar.obtain(translate("the tracing agent"), _SOURCES, "dev.benchwhy.trace.Agent", project, jdk)


def flag(jar: Path, file: Path) -> str:
    """Return the JVM flag that attaches the agent, and has it write a file as the JVM exits."""
    return f"-javaagent:{jar}={file}"


def read(file: Path, workdir: Path, roots: list[Path]) -> Trace | None:
    """Read the agent's file, if it is whole. `roots` are the copies of the build's folder that its JVM may read."""
    data = file.read_bytes() if file.exists() else b""
    if not data.endswith(_END):
        return None
    values: dict[str, set[str]] = defaultdict(set)
    for kind, _, value in (entry.partition("\t") for entry in data.decode(errors="replace").split("\0")[:-1]):
        values[kind].add(value)
    prefixes = [f"{root}/" for root in roots]
    for kind in ("files", "folders"):
        given = [os.path.join(workdir, path) for path in values[kind]]  # noqa: PTH118 - There are thousands.
        paths = {f"{form(path)}/" for path in given for form in (os.path.normpath, os.path.realpath)}
        values[kind] = {path.removeprefix(root)[:-1] for path in paths for root in prefixes if path.startswith(root)}
    return Trace(**{kind: frozenset(values[kind]) for kind in Trace.__struct_fields__})
