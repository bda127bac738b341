"""Running JMH's annotation processor where the build did not: from JDK 23, javac runs only those that are named."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchwhy.builds.job import Job
from benchwhy.jmh.build import source_scan
from benchwhy.jvm import classpath
from benchwhy.system.jdk import Jdk

_PROCESSOR = "org.openjdk.jmh.generators.BenchmarkProcessor"


def is_among(entries: Sequence[Path]) -> bool:
    """Tell whether a class path has the processor."""
    return classpath.holds(entries, f"{_PROCESSOR.replace('.', '/')}.class")


def generate(job: Job, jdk: Jdk, entries: Sequence[Path], own: Sequence[Path], module: Path, *, preview: bool) -> Path:
    """Process the compiled classes of a module's `own` entries, and return the folder that completes the class path."""
    folder = Path(tempfile.mkdtemp(prefix="generated-", dir=job.entry))
    # Any class of the module may inherit benchmarks. A jar may hold the dependencies' classes too.
    stems = {file.stem for file in source_scan.source_files(module)}
    files = classpath.names([entry for entry in own if entry.is_dir()])
    files |= {name for name in classpath.names([entry for entry in own if entry.is_file()]) if Path(name).stem in stems}
    classes = (name.removesuffix(".class") for name in files if name.endswith(".class"))
    names = sorted(name.replace("/", ".") for name in classes if not set("-$") & set(name))
    arguments = folder.with_suffix(".arguments")
    arguments.write_text("\n".join(names), encoding="utf-8")
    # Class files for the oldest JVM that benchwhy measures, since the build's JDK may be newer than that one.
    level = ["--enable-preview", "-source", str(jdk.major)] if preview else ["-source", "8", "-target", "8"]
    options = [*level, "-nowarn", "-implicit:none", "-processor", _PROCESSOR, "-cp", os.pathsep.join(map(str, entries))]
    if names:
        job.run([jdk.tool("javac"), *options, "-d", folder, f"@{arguments}"])
    return folder
