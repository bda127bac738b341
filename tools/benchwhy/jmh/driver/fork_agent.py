"""The agent in java/agent/, which inspects a fork's state, seeds its generators and splits its iterations."""

from pathlib import Path

from benchwhy.builds import agent_jar
from benchwhy.config.settings import Project
from benchwhy.jmh.driver.interface import ForkSettings
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_SOURCES = sorted(Path(__file__).with_name("java").glob("agent/*.java"))


def obtain(project: Project, jdk: Jdk) -> Path:
    """Return the agent's jar, which runs on any JDK from 8. It is made on first use."""
    name = translate("the measuring agent")
    # A longer boot class path would turn off some of the JVM's class-data sharing.
    return agent_jar.obtain(name, _SOURCES, "dev.benchwhy.fork.Agent", project, jdk, is_on_boot_path=False)


def flags(jar: Path | None, settings: ForkSettings) -> list[str]:
    """Return the JVM flags that give the agent its tasks. A fork that has none for it runs without it."""
    wanted = {
        "inspect": settings.is_inspected,
        "split": settings.splits_iterations,
        f"seed={settings.seed}": settings.seed is not None,
    }
    tasks = [task for task, is_wanted in wanted.items() if is_wanted]
    if not (jar and tasks):
        return []
    return [f"-javaagent:{jar}={','.join(tasks)}", *(["-Dbenchwhy.split=true"] if settings.splits_iterations else [])]
