"""The jars that benchmarks name in their own sources, as @Fork does with -javaagent."""

import re

from benchwhy.builds.java_versions import read_text
from benchwhy.builds.job import Job
from benchwhy.builds.modules import Module

_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
_JAR = re.compile(r'[^/=:;,\s"]+\.jar\b')


def of(job: Job, module: Module) -> list[str]:
    """Return the names of the jars in the strings of a module's benchmarks, without their folders."""
    strings = (string for file in module.files for string in _STRING.findall(read_text(job.project / file.path)))
    return sorted({name for string in strings for name in _JAR.findall(string)})
