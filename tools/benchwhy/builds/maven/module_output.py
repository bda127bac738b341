"""What Maven has built of a benchmarks' module: the class path that it ships, and how it would start JMH."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchwhy.builds.job import Job, Output
from benchwhy.builds.maven import build_plan, jmh_starts, local_repository, pom
from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.maven.pom import Pom
from benchwhy.builds.modules import Module
from benchwhy.jvm import classpath


def of(job: Job, module: Module, written: Pom, built: EffectivePom, dependencies: Sequence[Path]) -> Output:
    """Return a module's runnable jar, or else its classes and its dependencies, with the flags for its forks."""
    output = _shipped(module, written, built, dependencies)
    if not job.settings.launchers:
        return output
    model = pom.parse_xml(built.xml.encode())
    profiles = [profile for each in written.lineage for profile in each.profiles]
    properties = {pom.name_of(each): each.text or "" for each in pom.find(model, "properties/*")}
    properties |= _properties_of_maven(built, dependencies) | job.settings.properties_as_text()
    is_among_tests = any(any(built.test_classes.rglob(f"{Path(file.path).stem}.class")) for file in module.files[:1])
    start = jmh_starts.of([model, *profiles], properties, built.folder, is_among_tests=is_among_tests)
    return replace(output, origin=start.origin, flags=start.flags, options=start.options, env=start.env)


def _shipped(module: Module, written: Pom, built: EffectivePom, dependencies: Sequence[Path]) -> Output:
    jars = sorted(built.build_folder.glob("*.jar"))
    own = [folder for folder in (built.test_classes, built.classes) if folder.exists()]
    if build_plan.makes_uber_jar(written) and (jar := classpath.runnable_jar(jars)):
        # The list in the jar may be a dependency's, if the module's own was never generated.
        foreign = set(classpath.benchmark_lists(dependencies)) - set(classpath.benchmark_lists(own))
        if set(classpath.benchmark_lists([jar])) - foreign:
            return Output([jar], written.folder, module.folder, [jar], packed=[*own, *dependencies])
    entries = [*own, *dependencies]
    # A JVM takes versioned classes from a jar alone.
    if versioned := [jar for jar in jars if _has_versions_of(jar, built.classes)]:
        entries.insert(own.index(built.classes), min(versioned, key=lambda jar: jar.stat().st_size))
    return Output(entries, written.folder, module.folder, own)


def _has_versions_of(jar: Path, classes: Path) -> bool:
    """Tell whether a jar has the very classes of a folder, and files for later JDKs beside them."""
    packed = classpath.checksums([jar])
    if not any(name.startswith("META-INF/versions/") and not name.endswith("/module-info.class") for name in packed):
        return False
    compiled = {name: checksum for name, checksum in classpath.checksums([classes]).items() if name.endswith(".class")}
    shared = compiled.keys() & packed.keys()
    return bool(shared) and all(packed[name] == compiled[name] for name in shared)


def _properties_of_maven(built: EffectivePom, dependencies: Sequence[Path]) -> dict[str, str]:
    """Return the properties that no POM defines. `dependency:properties` makes one for each dependency's file."""
    folders = {
        "basedir": built.folder,
        "project.basedir": built.folder,
        "project.build.directory": built.build_folder,
        "project.build.outputDirectory": built.classes,
        "project.build.testOutputDirectory": built.test_classes,
    }
    for file in dependencies:
        parts = file.parts[:-2]
        if local_repository.FOLDER in parts:
            *group, name = parts[len(parts) - parts[::-1].index(local_repository.FOLDER) :]
            folders[f"{'.'.join(group)}:{name}:jar"] = file
    return {name: str(path) for name, path in folders.items()} | {"project.version": built.version}
