"""A build's methods as its sources and class files show them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from benchwhy import processes
from benchwhy.analysis import charges
from benchwhy.analysis.stacks import Frame
from benchwhy.build.survey import SOURCE_ENDINGS
from benchwhy.harnesses.jmh.driver import Harness

_MEMBER = re.compile(r"^  (?=\S)", re.MULTILINE)
_INSTRUCTION = re.compile(r"^ +\d+: ([a-z]\w*?)(?:_w)?(?: +(.*))?$", re.MULTILINE)
# Places in the constant pool and numbers of lambdas move when anything else in the class changes.
_POSITION = re.compile(r"#\d+(, *\d+)?|(?<=\$)\d+| ")


@dataclass
class Method:
    """All overloads and lambdas of one name. `code` is equal when their bytecode is."""

    file: Path | None
    lines: set[int] = field(default_factory=set)
    code: list[object] = field(default_factory=list)


class Sources:
    """The project's own code is that of the packages for which its tree has source files.

    A jar has no tree. There it is the packages that begin as the benchmarks' do, such as org.apache.kafka.
    """

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self.tree = harness.build.tree or harness.build.entry
        self._folders: dict[str, list[Path]] = defaultdict(list)
        self._stems = () if harness.build.tree else tuple({_stem(each.name) for each in harness.catalog.benchmarks})
        for folder, inner, files in os.walk(self.tree):
            inner[:] = sorted(name for name in inner if name != ".git")
            if any(name.endswith(SOURCE_ENDINGS) for name in files):
                parts = Path(folder).relative_to(self.tree).parts
                for start in range(len(parts)):
                    self._folders[".".join(parts[start:])].append(Path(folder))

    def is_own(self, frame: Frame) -> bool:
        """Tell whether a frame is the project's."""
        return (frame.name.rsplit(".", 2)[0] in self._folders or frame.name.startswith(self._stems)) and frame.is_users

    def methods(self, names: Iterable[str]) -> dict[str, Method]:
        """Read the methods of the classes that these methods are in. A class that this side lacks is left out."""
        classes = sorted({name.rpartition(".")[0] for name in names})
        options = [
            "-J-Dfile.encoding=UTF-8",
            "-J-Dstdout.encoding=UTF-8",
            "-p",
            "-c",
            "-l",
            "-cp",
            self._harness.classpath,
        ]
        listing = processes.capture([self._harness.jdk.tool("javap"), *options, *classes]).out if classes else ""
        methods: dict[str, Method] = {}
        for text in listing.split("\n}\n"):
            heading, *members = _MEMBER.split(text)
            if owner := re.search(r"\b(?:class|interface) ([\w.$]+)", heading):
                file = self._file(owner[1], heading)
                for member in members:
                    if name := _name(owner[1], member):
                        _add(methods.setdefault(name, Method(file)), member)
        return methods

    def _file(self, owner: str, heading: str) -> Path | None:
        named = re.search(r'Compiled from "(.+)"', heading)
        files = (folder / named[1] for folder in self._folders.get(owner.rpartition(".")[0], []) if named)
        return next((file for file in files if file.is_file()), None)


def _stem(benchmark: str) -> str:
    package = list(takewhile(lambda part: not part[0].isupper(), benchmark.split(".")[:-2]))
    return "".join(f"{part}." for part in package[: 3 if package[1:2] in (["apache"], ["github"]) else 2])


def _name(owner: str, member: str) -> str | None:
    if member.startswith("static {}"):
        return f"{owner}.<clinit>"
    found = re.search(r"([\w.$]+)\(", member.partition("\n")[0])
    return charges.method_of(f"{owner}.{'<init>' if found[1] == owner else found[1]}") if found else None


def _add(method: Method, member: str) -> None:
    method.lines.update(int(line) for line in re.findall(r"^ +line (\d+): \d+$", member, re.MULTILINE))
    method.code.append("synchronized " in member.partition("\n")[0])
    for name, operands in _INSTRUCTION.findall(member):
        method.code.append(name if name.startswith(("if", "goto")) else (name, _POSITION.sub("", operands)))
