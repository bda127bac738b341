"""The one place that starts and stops child processes."""

import atexit
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Self

import psutil

from benchwhy.model.errors import FailureError, UserError
from benchwhy.system import interrupts, reaper
from benchwhy.system.capture import Capture, log_command
from benchwhy.text.translation import translate

Argv = Sequence[str | Path]

_GRACE_SECONDS = 3
_WATCH_SECONDS = 0.1
# What a log keeps of the start, and of the end, of a long command's output.
_LOGGED_BYTES = 10**7
_GIT_LOCATION = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}


def require(program: str) -> str:
    """Return the path of a program on PATH, or say how to get it."""
    if path := shutil.which(program):
        return path
    advice = {
        "git": translate("Install it from https://git-scm.com or with your package manager."),
        "mvn": translate("Install Maven (`apt install maven`, `brew install maven`), or add ./mvnw to the project."),
        "gradle": translate(
            "Install Gradle (`brew install gradle`, `sdk install gradle`), or add ./gradlew to the project."
        ),
        "sbt": translate("Install sbt (`brew install sbt`, `sdk install sbt`)."),
        "gh": translate("Install it from https://cli.github.com or with your package manager."),
        "go": translate("Install it from https://go.dev/dl or with your package manager."),
        "java": translate(
            "Install a JDK from 8 to 25 (`apt install default-jdk`, `brew install openjdk`), or set JAVA_HOME."
        ),
    }
    raise UserError("{program} is not on PATH. {advice}", program=program, advice=advice.get(program, ""))


def family(pid: int) -> list[psutil.Process]:
    """Return a process and its descendants, in the order in which they started."""
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *sorted(root.children(recursive=True), key=lambda child: (child.create_time(), child.pid))]
    return []


@cache
def _reaper() -> "subprocess.Popen[bytes]":
    """Start the reaper, in a session of its own so that a signal for benchwhy's session does not end it."""
    process = subprocess.Popen(
        [sys.executable, "-P", reaper.__file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(process.communicate)
    return process


def _notify_reaper(group: int) -> None:
    if pipe := _reaper().stdin:
        with suppress(BrokenPipeError):
            pipe.write(b"%d\n" % group)


class Child:
    """A process and its descendants, all ended when the `with` block is left, or by the reaper if we die first.

    They get a session, so that a prompt from ssh fails instead of stopping them for ever. A `freezable` group
    stays in ours: should we be killed, the kernel then sends it SIGHUP and SIGCONT, and no stopped JVM is left.
    """

    def __init__(
        self,
        argv: Argv,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdout: IO[bytes] | int = subprocess.PIPE,
        stderr: IO[bytes] | int = subprocess.STDOUT,
        pass_fds: Sequence[int] = (),
        freezable: bool = False,
    ) -> None:
        # A git hook exports the variables that tie git to the user's own index and repository.
        inherited = {name: value for name, value in os.environ.items() if name not in _GIT_LOCATION}
        with interrupts.deferred():
            _reaper()
            try:
                self._process = subprocess.Popen(
                    argv,
                    cwd=cwd,
                    env=inherited | dict(env or {}),
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    pass_fds=pass_fds,
                    process_group=0 if freezable else None,
                    start_new_session=not freezable,
                )
            except OSError as error:
                raise UserError("Cannot start {path}: {reason}.", path=argv[0], reason=error.strerror) from error
            self.pid = self._process.pid
            _notify_reaper(self.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def freeze(self) -> None:
        """Stop every thread of every process in the group."""
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        """Let the group run again."""
        self._signal(signal.SIGCONT)

    def wait(self, seconds: float | None = None) -> int | None:
        """Return the exit status, or None if the process is still running after `seconds`."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def output(self, seconds: float | None = None) -> tuple[bytes, bytes]:
        """Wait, and return what was written to the two pipes. That is nothing if it takes more than `seconds`."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.communicate(timeout=seconds)
        return b"", b""

    def stop(self) -> None:
        """Ask the group to end, then make sure that it has, and with it any descendant that left the group."""
        with interrupts.deferred(), self._process:
            strays = family(self.pid)[1:] if self._process.poll() is None else []
            self._signal(signal.SIGTERM)
            self.thaw()
            self.wait(_GRACE_SECONDS)
            self._signal(signal.SIGKILL)
            for stray in strays:
                with suppress(psutil.Error):
                    stray.kill()
            _notify_reaper(-self.pid)

    def _signal(self, number: int) -> None:
        # macOS answers "not permitted" for a group that holds only zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)


@dataclass(frozen=True)
class Completed:
    """A finished process. `out` keeps file names intact; `err` is for people."""

    status: int | None
    out: str
    err: str


def capture(
    argv: Argv, *, cwd: Path | None = None, env: Mapping[str, str] | None = None, seconds: float | None = None
) -> Completed:
    """Run a short command and keep its output. It has no status if it takes more than `seconds`."""
    with Child(argv, cwd=cwd, env=env, stderr=subprocess.PIPE) as child:
        out, err = child.output(seconds)
        return Completed(child.wait(0), os.fsdecode(out), err.decode(errors="replace").strip())


def output_of(argv: Argv, failure_code: str, *, cwd: Path | None = None) -> str:
    """Return a tool's output, or raise the failure with that code if the tool fails."""
    completed = capture(argv, cwd=cwd)
    if completed.status != 0:
        raise FailureError(failure_code, completed.err[:1000])
    return completed.out


def logged(
    argv: Argv,
    log: Path,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    watch: Callable[[str], None] | None = None,
) -> bool:
    """Run a long command, add its line and its output to a log without their secrets, and tell whether it succeeded.

    `watch` is called several times a second, and at the end, with the lines that are new. There may be none.
    """
    log_command(argv, log)
    with Capture() as output:
        try:
            with Child(argv, cwd=cwd, env=env, stdout=output.fileno()) as child:
                status = None
                while status is None:
                    status = child.wait(_WATCH_SECONDS if watch else 1)
                    if watch:
                        watch(output.new_lines().decode(errors="replace"))
                    output.cut()
                return status == 0
        finally:
            output.append_to(log, _LOGGED_BYTES)
