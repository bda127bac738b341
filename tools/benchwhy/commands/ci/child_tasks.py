"""Running benchwhy's other tasks as a user would, so that their reports quote a command that can be repeated."""

import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from benchwhy.ci.hosts.interface import Host
from benchwhy.model.errors import Status, UserError
from benchwhy.system import processes

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


def run(*words: str | Path, env: Mapping[str, str] | None = None, seconds: float | None = None) -> Status:
    """Run a task and return its status. One that takes more than `seconds` is interrupted."""
    # -P keeps a folder of the checkout from standing in for a Python package.
    argv = [sys.executable, "-P", "-m", "benchwhy", *words]
    with processes.Child(argv, env=env, stdout=_STANDARD_OUTPUT, stderr=_STANDARD_ERROR) as child:
        status = child.wait(seconds)
    if status is None:
        return Status.INTERRUPTED
    if status not in set(Status):
        raise UserError("The task {task} ended with status {status}.", task=words[0], status=status)
    return Status(status)


def project_flags(host: Host) -> list[str]:
    """Return the flags that name the project and its JDKs."""
    return ["--project", host.project, *(f"--java={java}" for java in host.choices.java)]


def words_of(text: str, name: str) -> list[str]:
    """Split a setting of a workflow as a shell would, without expanding anything."""
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UserError("{name} cannot be split into words: {error}.", name=name, error=error) from error


def first_fault(statuses: Iterable[Status]) -> Status:
    """Return the first status that is not 0, if there is one."""
    return next(filter(None, statuses), Status.FINE)
