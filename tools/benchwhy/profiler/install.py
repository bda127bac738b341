"""Choosing a source of async-profiler, and installing it in the cache."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

from benchwhy.builds import artifacts
from benchwhy.config.settings import ProfilerSource, Project
from benchwhy.model.errors import UserError
from benchwhy.profiler import distribution
from benchwhy.system import cache, console
from benchwhy.system.download import UnreachableError
from benchwhy.text.translation import suggest, translated


@dataclass(frozen=True)
class Profiler:
    """The library that a fork loads, and the converter that reads its recordings."""

    library: Path
    converter: Path


def obtain(project: Project, source: str | None = None, mirror: str | None = None) -> Profiler:
    """Return the profiler, installing it on first use. A flag wins over a variable, and that over a setting."""
    source = _source(project, source)
    if profiler := installed(project, source):
        return profiler
    makers = {
        "maven": partial(distribution.from_maven, project=project.folder),
        "release": partial(distribution.from_release, mirror=artifacts.mirror_of(project, mirror)),
    }
    faults = []
    for name in _candidates(source):
        if source == "auto" and name == "maven" and not artifacts.find_maven(project.folder):
            continue
        console.say("Installing async-profiler {version} (source: {source})", version=distribution.VERSION, source=name)
        try:
            return _in_cache(cache.get_or_make(_entry(name), makers[name]))
        except UnreachableError as fault:
            faults.append(f"\n{name}: {translated(fault)}")
    raise UserError(
        "Cannot get async-profiler. Try another source or a mirror (see install-profiler), "
        "or unpack a release and set ASYNC_PROFILER_HOME.{faults}",
        faults="".join(faults),
    )


def installed(project: Project, source: str | None = None) -> Profiler | None:
    """Return the profiler if it is there already."""
    source = _source(project, source)
    if source == "auto" and (home := os.environ.get("ASYNC_PROFILER_HOME")):
        return _at_home(Path(home).expanduser().resolve())
    return next((_in_cache(_entry(name)) for name in _candidates(source) if cache.is_valid(_entry(name))), None)


def _source(project: Project, given: str | None) -> str:
    source = given or os.environ.get("BENCHWHY_PROFILER_SOURCE") or project.settings.profiler.source
    if source not in (known := get_args(ProfilerSource)):
        raise UserError(
            "'{source}' is not a source for --source or BENCHWHY_PROFILER_SOURCE. {hint}",
            source=source,
            hint=suggest(source, known),
        )
    return source


def _candidates(source: str) -> list[str]:
    return ["maven", "release"] if source == "auto" else [source]


def _entry(source: str) -> Path:
    return cache.folder("profiler") / f"{distribution.VERSION}-{distribution.platform_name()}-{source}"


def _in_cache(entry: Path) -> Profiler:
    return Profiler(entry / distribution.LIBRARY, entry / distribution.CONVERTER)


def _at_home(home: Path) -> Profiler:
    library, converter = next(home.glob("lib/libasyncProfiler.*"), None), home / "bin/jfrconv"
    if library is None or not converter.is_file():
        raise UserError(
            "ASYNC_PROFILER_HOME is {home}, which lacks lib/libasyncProfiler or bin/jfrconv. "
            "Point it at an unpacked release {version}, or unset it.",
            home=home,
            version=distribution.VERSION,
        )
    return Profiler(library, converter)
