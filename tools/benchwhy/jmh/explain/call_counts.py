"""The agent that counts calls. java/CallCounter.java is the other end."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from benchwhy.builds import agent_jar
from benchwhy.config.settings import Project
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_SOURCES = [Path(__file__).parent / "java/CallCounter.java"]


def flag(methods: Iterable[str], file: Path, project: Project, jdk: Jdk) -> str:
    """Return the JVM flag that counts in some methods, named as `owner.signature`. They are listed in `file`."""
    jar = agent_jar.obtain(
        translate("the agent that counts calls"), _SOURCES, "dev.benchwhy.calls.CallCounter", project, jdk
    )
    file.write_text("".join(f"{method}\n" for method in methods), encoding="utf-8")
    return f"-javaagent:{jar}={file}"


def read(report: str) -> Counter[tuple[str, str]]:
    """Return the counts by method and called name. An empty name stands for the method's own entry."""
    rows = (line.split("\t") for line in report.replace("/", ".").split("\n") if line)
    return Counter({(method, called): int(count) for method, called, count in rows})
