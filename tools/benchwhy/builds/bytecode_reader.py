"""Compiling the tool with which changes/bytecode.py reads class files."""

from pathlib import Path

from benchwhy.builds import artifacts
from benchwhy.changes.bytecode import SOURCES, BytecodeReader
from benchwhy.config.settings import Project
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate


def obtain(project: Project, jdk: Jdk) -> BytecodeReader:
    """Return the reader, which runs on any JDK from 8. It is compiled on first use."""

    def compile_into(folder: Path) -> None:
        artifacts.fetch_asm(folder, project)
        jdk.compile_tool(translate("the bytecode reader"), SOURCES, BytecodeReader(folder).own_classpath, folder)

    entry = cache.folder("bytecode") / cache.fingerprint(list(map(Path.read_bytes, SOURCES)), artifacts.ASM_VERSION)
    return BytecodeReader(cache.get_or_make(entry, compile_into))
