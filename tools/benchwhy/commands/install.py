"""`install-profiler` and `install-agent`."""

from pathlib import Path

from benchwhy.config.settings import Project
from benchwhy.deadlock import agent as lock_order_agent
from benchwhy.profiler import install
from benchwhy.system import jdk


def profiler(project: Project, source: str | None, mirror: str | None) -> Path:
    """Install async-profiler, and return its library."""
    return install.obtain(project, source, mirror).library


def agent(project: Project, mirror: str | None) -> Path:
    """Make the lock-order agent, and return its jar."""
    return lock_order_agent.obtain(project, jdk.find(), mirror)
