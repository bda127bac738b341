"""Digests of methods' bytecode, made with ASM. java/MethodDigests.java computes them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchwhy.builds import artifacts
from benchwhy.config.settings import Project
from benchwhy.system import cache, processes
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_SOURCE = Path(__file__).with_name("java") / "MethodDigests.java"


class CompiledMethod(NamedTuple):
    """One method of a class file. `digest` is equal for equal bytecode, and `source_file` has no folder."""

    owner: str
    name: str
    source_file: str
    digest: str
    lines: list[int]


@dataclass(frozen=True)
class BytecodeReader:
    """The compiled tool, in a folder that has ASM's jars too."""

    folder: Path

    def methods(self, jdk: Jdk, classpath: str, classes: Iterable[str]) -> list[CompiledMethod]:
        """Return the methods of some classes. A class that is not on the class path has none."""
        with cache.scratch() as scratch:
            request, response = scratch / "classes", scratch / "methods"
            request.write_bytes(os.fsencode("\n".join([classpath, *classes])))
            java = jdk.tool("java")
            processes.output_of([java, "-cp", _classpath(self.folder), _SOURCE.stem, request, response], "bytecode")
            rows = [line.split("\t") for line in response.read_text(encoding="utf-8").split("\n")[:-1]]
        return [
            CompiledMethod(owner, name, file, digest, [int(line) for line in lines.split(",") if line])
            for owner, name, file, digest, lines in rows
        ]


def obtain(project: Project, jdk: Jdk) -> BytecodeReader:
    """Return the reader, which runs on any JDK from 8. It is compiled on first use."""

    def compile_into(folder: Path) -> None:
        artifacts.fetch_asm(folder, project)
        jdk.compile_tool(translate("the bytecode reader"), [_SOURCE], _classpath(folder), folder)

    entry = cache.folder("bytecode") / cache.fingerprint(_SOURCE.read_bytes(), artifacts.ASM_VERSION)
    return BytecodeReader(cache.get_or_make(entry, compile_into))


def _classpath(folder: Path) -> str:
    return os.pathsep.join(map(str, (folder, *sorted(folder.glob("*.jar")))))
