"""Digests of methods' bytecode, made with ASM. java/MethodDigests.java is the other end."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchwhy.builds import artifacts
from benchwhy.config.settings import Project
from benchwhy.model.errors import FailureError, UserError
from benchwhy.system import cache, processes
from benchwhy.system.jdk import Jdk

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
            question, answer = scratch / "classes", scratch / "methods"
            question.write_bytes(os.fsencode("\n".join([classpath, *classes])))
            done = processes.capture([jdk.tool("java"), "-cp", _classpath(self.folder), _SOURCE.stem, question, answer])
            if done.status != 0:
                raise FailureError("bytecode", done.err[:1000])
            rows = [line.split("\t") for line in answer.read_text(encoding="utf-8").split("\n")[:-1]]
        return [
            CompiledMethod(owner, name, file, digest, [int(line) for line in lines.split(",") if line])
            for owner, name, file, digest, lines in rows
        ]


def obtain(project: Project, jdk: Jdk) -> BytecodeReader:
    """Return the reader, which runs on any JDK from 8. It is compiled on first use."""

    def compile_into(folder: Path) -> None:
        artifacts.fetch_asm(folder, project)
        options = ["-source", "8", "-target", "8", "-proc:none", "-cp", _classpath(folder), "-d", str(folder)]
        done = processes.capture([jdk.tool("javac"), *options, _SOURCE])
        if done.status != 0:
            raise UserError(
                "JDK {version} cannot compile the bytecode reader:\n{err}", version=jdk.version, err=done.err[:1000]
            )

    entry = cache.folder("bytecode") / cache.fingerprint(_SOURCE.read_bytes(), artifacts.ASM_VERSION)
    return BytecodeReader(cache.get_or_make(entry, compile_into))


def _classpath(folder: Path) -> str:
    return os.pathsep.join(map(str, (folder, *sorted(folder.glob("*.jar")))))
