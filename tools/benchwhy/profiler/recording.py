"""The flags, settings and files of async-profiler and Flight Recorder recordings."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchwhy.model.notices import Notice, notice
from benchwhy.system import secrets
from benchwhy.system.jdk import Jdk

EVENTS = {
    # ctimer needs no privilege, so a container and a laptop give the same kind of profile.
    "cpu": f"event={'ctimer' if sys.platform == 'linux' else 'cpu'},interval=4ms",
    "wall": "event=wall,interval=2ms",
    # Any higher threshold undercounts the short waits.
    "lock": "lock=0",
    "alloc": "alloc=256k",
}
# async-profiler's JFR output, without the JVM's arguments (NO_SYSTEM_INFO, 1) and properties (NO_SYSTEM_PROPS, 2).
JFR_OUTPUT = "jfr,jfropts=3"
# The events that copy variables, command lines, flags or properties. A JDK ignores those that it does not have.
_PRIVATE_EVENTS = (
    *("jdk.InitialEnvironmentVariable", "jdk.SystemProcess", "jdk.ProcessStart", "jdk.JVMInformation"),
    *("jdk.InitialSystemProperty", "jdk.InitialSecurityProperty", "jdk.SecurityPropertyModification"),
    *("jdk.StringFlag", "jdk.StringFlagChanged", "jdk.JavaAgent", "jdk.NativeAgent"),
)


def keep(file: Path, copy: Path) -> None:
    """Copy a recording into a run. A known secret may still be in it, as in a thread's name or an error's message."""
    copy.write_bytes(secrets.overwrite(file.read_bytes()))


def without_environment(folder: Path) -> Path:
    """Write settings that keep Flight Recorder from copying the environment, command lines, flags and properties."""
    events = (f'<event name="{name}"><setting name="enabled">false</setting></event>' for name in _PRIVATE_EVENTS)
    file = folder / "private.jfc"
    file.write_text(f'<configuration version="2.0" label="benchwhy">{"".join(events)}</configuration>')
    return file


def jvm_flags(jdk: Jdk) -> tuple[str, ...]:
    """Return the flags with which compiled code knows in which method a sample falls.

    By default it can tell only at safepoints. And from JDK 9, once C2 has inlined a boxing call late, it books
    the loops of everything compiled with that call to the method that boxes.
    """
    late_boxing = ("-XX:+UnlockExperimentalVMOptions", "-XX:-AggressiveUnboxing") if jdk.major > 8 else ()
    return ("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", *late_boxing)


def can_see_allocation(jdk: Jdk) -> bool:
    """Tell whether allocation can be sampled. JDK 8 needs HotSpot's symbols, which some builds strip."""
    libraries = jdk.home.glob("jre/lib/**/server/libjvm.*")
    return jdk.major >= 11 or any(b"AllocTracer" in library.read_bytes() for library in libraries)


def blind_spots(jdk: Jdk) -> list[Notice]:
    """Return the warnings on what an explanation cannot see on a JDK."""
    found = [notice("no-virtual-reason", version=jdk.version)] if jdk.major == 8 else []
    return found if can_see_allocation(jdk) else [*found, notice("no-allocation-sites", version=jdk.version)]


@contextmanager
def plain_folder() -> Iterator[Path]:
    """Yield a folder whose path async-profiler and jcmd can take: they split at commas, spaces and more."""
    plain = re.fullmatch(r"[\w/.-]+", tempfile.gettempdir(), re.ASCII)
    with tempfile.TemporaryDirectory(prefix="benchwhy-", dir=None if plain else "/tmp") as folder:
        yield Path(folder)
