"""The trace of one JVM: what it ran, loaded and read. The agent in java/agent/ records it."""

import operator
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import structs

from benchwhy.builds import agent_jar
from benchwhy.changes.file_changes import SideFiles, unversioned
from benchwhy.config.settings import Project
from benchwhy.jvm.classpath import MANIFEST
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_SOURCES = sorted(Path(__file__).parent.glob("java/agent/*.java"))
_END = b"end\t"


class Trace(msgspec.Struct, frozen=True):
    """A trace. Methods are named as `owner.signature`, and files by their paths in the build's folder."""

    methods: frozenset[str] = frozenset()
    set_up_methods: frozenset[str] = frozenset()  # Those that ran in a trial's set-up, and nowhere else.
    measured_methods: frozenset[str] = frozenset()  # Those of `methods` that ran in a measured call.
    threaded_methods: frozenset[str] = frozenset()  # The others of them that ran on another thread meanwhile.
    lambdas: frozenset[str] = frozenset()  # The targets of the lambdas and method references that were made.
    loaded: frozenset[str] = frozenset()
    unwoven: frozenset[str] = frozenset()  # Loaded classes that have no probes, so that any of their code may have run.
    reflected: frozenset[str] = frozenset()  # Classes whose methods were listed.
    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()  # Those that were listed.
    resources: frozenset[str] = frozenset()  # Asked for, whether or not they were there, or read from a jar.
    archives: frozenset[str] = frozenset()  # The parts of the class path that were listed, or read as plain files.
    processes: frozenset[str] = frozenset()  # It has an empty name if any process was started.
    lookups: frozenset[str] = frozenset()  # Class files that were asked for, whether or not they were there.
    variables: frozenset[str] = frozenset()  # An empty name stands for all of them.

    def __or__(self, other: "Trace") -> "Trace":
        return Trace(*map(operator.or_, structs.astuple(self), structs.astuple(other)))

    @property
    def ran(self) -> frozenset[str]:
        """The methods that ran anywhere."""
        return self.methods | self.set_up_methods


def obtain_agent(project: Project, jdk: Jdk) -> Path:
    """Return the agent's jar, which runs on any JDK from 8. It is made on first use."""
    return agent_jar.obtain(translate("the tracing agent"), _SOURCES, "dev.benchwhy.trace.Agent", project, jdk)


def flag(jar: Path, file: Path) -> str:
    """Return the JVM flag that attaches the agent, and has it write a file as the JVM exits."""
    return f"-javaagent:{jar}={file}"


def limit_probes(file: Path, classes: Iterable[str]) -> None:
    """Have the agent that will write a file put probes into some classes alone."""
    file.write_text("".join(f"{name}\n" for name in classes), encoding="utf-8")


def read(file: Path, workdir: Path, built: SideFiles, copy: Path) -> Trace | None:
    """Read the agent's file, if it is whole. Its JVM may have read the build's folder, and the `copy` it ran in."""
    data = file.read_bytes() if file.exists() else b""
    if not data.endswith(_END):
        return None
    values: dict[str, set[str]] = defaultdict(set)
    for kind, _, value in (entry.partition("\t") for entry in data.decode(errors="replace").split("\0")[:-1]):
        values[kind].add(value)
    prefixes = [f"{root}/" for root in (built.root, copy)]
    for kind in ("files", "folders"):
        given = [os.path.join(workdir, path) for path in values[kind]]  # noqa: PTH118 - There are thousands.
        paths = {f"{form(path)}/" for path in given for form in (os.path.normpath, os.path.realpath)}
        values[kind] = {path.removeprefix(root)[:-1] for path in paths for root in prefixes if path.startswith(root)}
    values["methods"] |= values["measured_methods"] | values["threaded_methods"]
    # A class loader reads each manifest and each class from its jar too.
    by_loaders = {MANIFEST, *values["lookups"], *(f"{name}.class" for name in values["loaded"])}
    values["resources"] |= set(map(unversioned, values["entries"])) - by_loaders
    values["archives"] = _on_classpath(values["archives"], values["folders"], built)
    return Trace(**{kind: frozenset(values[kind]) for kind in Trace.__struct_fields__})


def _on_classpath(jars: Iterable[str], folders: Iterable[str], built: SideFiles) -> set[str]:
    """Return the names of the class path's entries that are among some jars, or that hold one of some folders."""
    names = {entry.name for entry in built.classpath} & {Path(jar).name for jar in jars}
    listed = [f"{folder}/" for folder in folders]
    return names | {entry for entry in built.entries_in_folder if any(each.startswith(f"{entry}/") for each in listed)}
