"""The jar of the Maven extension in java/, which fills a build's repository and leaves out needless work."""

import os
import shutil
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path

from benchwhy.model.errors import MachineError, UserError
from benchwhy.system import cache, processes
from benchwhy.system.jdk import Jdk

_SOURCES = sorted(Path(__file__).with_name("java").rglob("*.java"))
_PACKAGE = "dev.benchwhy.maven"
_COMPONENTS = "".join(
    f"<component><role>org.apache.maven.eventspy.EventSpy</role><role-hint>benchwhy-{name}</role-hint>"
    f"<implementation>{_PACKAGE}.{name}</implementation></component>"
    for name in ("CopyOnRead", "ReactorControl")
)


def compiled_jar(jdk: Jdk | None) -> Path | None:
    """Return the jar, which is compiled on first use. A machine without a JDK gets none."""
    home = jdk.home if jdk else os.environ.get("JAVA_HOME")
    javac = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    if not javac:
        return None

    def compile_into(folder: Path) -> None:
        result = processes.capture([javac, "-source", "8", "-target", "8", "-proc:none", "-d", folder, *_SOURCES])
        if result.status != 0:
            errors = result.err[:1000]
            raise MachineError(
                "{javac} cannot compile benchwhy's Maven extension:\n{errors}", javac=javac, errors=errors
            )
        with zipfile.ZipFile(folder / "extension.jar", "w") as jar:
            for file in sorted(folder.joinpath(*_PACKAGE.split(".")).iterdir()):
                jar.write(file, file.relative_to(folder))
            components = f"<component-set><components>{_COMPONENTS}</components></component-set>"
            jar.writestr("META-INF/plexus/components.xml", components)

    entry = cache.folder("maven") / cache.fingerprint([source.read_bytes() for source in _SOURCES])
    # For a project that needs no JDK, javac may be a stub that only offers to install one, as on macOS.
    with nullcontext() if jdk else suppress(UserError):
        return cache.get_or_make(entry, compile_into) / "extension.jar"
    return None
