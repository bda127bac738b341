"""The description of a build tool, and the tools that have one.

A new build tool is a module of this package that sets TOOL to a BuildTool, as sbt.py does. Nothing else lists it. Its
`build` adds the user's own settings files of the tool to `job.external`, so that a change in them makes a new build.
"""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchwhy.builds import tools
from benchwhy.builds.java_versions import JavaVersions
from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module


@dataclass(frozen=True)
class BuildTool:
    """How to recognise a tool's modules and their output, and how to build them."""

    name: str
    # The files that mark a folder as the tool's.
    build_files: tuple[str, ...]
    # The folders that a build writes, each with the build files beside which it appears.
    output_folders: Mapping[str, tuple[str, ...]]
    # Builds some modules at once. A module may give several outputs, or none.
    build: Callable[[Job, Sequence[Module]], list[Output]]
    # The JDKs that each of some modules declares, given the tree and the modules' folders.
    declared_java: Callable[[Path, Sequence[Path]], list[JavaVersions]]
    # The JDKs that run the version in the wrapper's settings, given a module's folder and those above it.
    wrapper_java: Callable[[Sequence[Path]], JavaVersions] = lambda _: JavaVersions()
    # Where the tool keeps what it downloads, under the home folder.
    download_folders: tuple[str, ...] = ()
    # Whether every module has a build file. If not, the folder that holds src/ is the module.
    has_file_per_module: bool = False
    # The files that must list a module before it can be built, and further files that set dependencies' versions.
    module_lists: tuple[str, ...] = ()
    version_files: tuple[str, ...] = ()
    # Where a folder has the build files of several tools, the highest wins.
    priority: int = 0


@cache
def build_tools() -> dict[str, BuildTool]:
    """Return the tools by name, the highest priority first."""
    names = (f"{tools.__name__}.{info.name}" for info in pkgutil.iter_modules(tools.__path__))
    described = (module.TOOL for module in map(importlib.import_module, names) if hasattr(module, "TOOL"))
    return {tool.name: tool for tool in sorted(described, key=lambda tool: -tool.priority)}
