"""Running JMH's annotation processor where the build did not: from JDK 23, javac runs only those that are named."""

import os
from pathlib import Path

from benchwhy.builds.job import Job
from benchwhy.harnesses.jmh.building import discovery
from benchwhy.jvm import classpath
from benchwhy.system.jdk import Jdk

_PROCESSOR = "org.openjdk.jmh.generators.BenchmarkProcessor"


def is_needed(entries: list[Path]) -> bool:
    """Tell whether the class path has the processor, but not its list of benchmarks."""
    processor = f"{_PROCESSOR.replace('.', '/')}.class"
    return not classpath.holds(entries, classpath.BENCHMARK_LIST) and classpath.holds(entries, processor)


def generate(job: Job, jdk: Jdk, entries: list[Path], module: Path) -> Path:
    """Process the module's compiled classes, and return the folder that completes the class path."""
    folder, arguments = job.entry / "generated", job.entry / "generated.arguments"
    folder.mkdir()
    # Any class of the module may inherit benchmarks.
    stems = {file.stem for file in discovery.source_files(module)}
    outputs = [entry for entry in entries if entry.is_relative_to(module)]
    classes = {name.removesuffix(".class") for name in classpath.names(outputs) if name.endswith(".class")}
    names = sorted(name.replace("/", ".") for name in classes if Path(name).name in stems and "-" not in name)
    arguments.write_text("\n".join(names), encoding="utf-8")
    # Class files for the oldest JVM that benchwhy measures, since the build's JDK may be newer than that one.
    options = ["-source", "8", "-target", "8", "-nowarn", "-implicit:none", "-processor", _PROCESSOR]
    job.run([jdk.tool("javac"), *options, "-cp", os.pathsep.join(map(str, entries)), "-d", folder, f"@{arguments}"])
    return folder
