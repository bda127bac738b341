"""Making the lock-order agent from java/ and ASM, and reading what it finds."""

from functools import partial
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from benchwhy.builds import agent_jar, artifacts
from benchwhy.config.settings import Project
from benchwhy.deadlock import places
from benchwhy.model.deadlocks import LockFinding, Waiter
from benchwhy.system import cache, console
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

# The variable that switches tracking on, for the agent as for a Go program that follows YuniKorn.
SWITCH = "DEADLOCK_DETECTION_ENABLED"
_JAR = "benchwhy-agent.jar"
_MANIFEST = {"Premain-Class": "dev.benchwhy.locks.Agent"}
_SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))


class _Thread(msgspec.Struct):
    name: str
    holds: str
    held_at: str | None
    wants: str
    stack: list[str]


class _Finding(msgspec.Struct):
    kind: Literal["order", "upgrade"]
    threads: list[_Thread]


def obtain(project: Project, jdk: Jdk, mirror: str | None = None) -> Path:
    """Return the agent's jar, which runs on any JDK from 8. It is made on first use."""
    sources = [source.read_bytes() for source in _SOURCES]
    entry = cache.folder("agent") / cache.fingerprint(sources, artifacts.ASM_VERSION)
    return cache.get_or_make(entry, partial(_make, project, jdk, mirror)) / _JAR


def flag(jar: Path, file: Path) -> str:
    """Return the JVM flag that attaches the agent, and has it add its findings to a file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    return f"-javaagent:{jar}={file}"


def findings(file: Path, tree: Path | None) -> list[LockFinding]:
    """Read the agent's file, and remove it. A JVM that was killed can leave half of its last line."""
    lines = file.read_bytes().split(b"\n")[:-1] if file.exists() else []
    file.unlink(missing_ok=True)
    results = []
    for finding in (msgspec.json.decode(line, type=_Finding) for line in lines):
        sites = {site for thread in finding.threads for site in (thread.held_at, *thread.stack[:1]) if site}
        results.append(LockFinding(finding.kind, sorted(sites), [_waiter(thread, tree) for thread in finding.threads]))
    return results


def _waiter(thread: _Thread, tree: Path | None) -> Waiter:
    held_at = places.with_code(places.parse_frame(thread.held_at), tree) if thread.held_at else None
    waiter = places.waiter(thread.name, list(map(places.parse_frame, thread.stack)), tree)
    return replace(waiter, holds=thread.holds, held_at=held_at, wants=thread.wants)


def _make(project: Project, jdk: Jdk, mirror: str | None, folder: Path) -> None:
    console.say("Making the lock-order agent with ASM {version}", version=artifacts.ASM_VERSION)
    agent_jar.make(folder / _JAR, translate("the lock-order agent"), _SOURCES, _MANIFEST, project, jdk, mirror)
