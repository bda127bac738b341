"""The contents of class files, read with ASM. java/ClassFacts.java is the other end."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import msgspec

from benchwhy.model.errors import FailureError
from benchwhy.system.capture import Capture
from benchwhy.system.jdk import Jdk
from benchwhy.system.processes import Child

# The access flags of class files.
PUBLIC = 0x1
PRIVATE = 0x2
PROTECTED = 0x4
STATIC = 0x8
NATIVE = 0x100
INTERFACE = 0x200
ABSTRACT = 0x400
SYNTHETIC = 0x1000
SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))

# How much of a class is read: its declarations alone, its code too, or also the digests and lines of both.
# In `nameless` digests, the class's own name plays no part.
Depth = Literal["declarations", "code", "digests", "nameless"]


class MethodFacts(msgspec.Struct, frozen=True):
    """What a method refers to. A call is named as `owner.signature`, and a signature is a name with its descriptor.

    A class literal is among the `strings`. `numbered` has the anonymous classes, which `digest` does not tell apart.
    """

    access: int
    virtual_calls: tuple[str, ...] = ()
    direct_calls: tuple[str, ...] = ()
    used: tuple[str, ...] = ()
    created: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    lines: tuple[int, ...] = ()
    digest: str = ""
    opcodes: str = ""  # A letter for each instruction.
    numbered: tuple[str, ...] = ()
    declaration: str = ""

    @property
    def calls(self) -> tuple[str, ...]:
        """The calls of both kinds."""
        return (*self.virtual_calls, *self.direct_calls)


class ClassFacts(msgspec.Struct, frozen=True):
    """A class, with its methods by signature. `declaration` is a digest of all the rest that the JVM acts on."""

    access: int
    methods: dict[str, MethodFacts]
    superclass: str | None
    interfaces: tuple[str, ...]
    declaration: str = ""
    extras: str = ""  # A digest of variables' names, invisible annotations and the order of the members.
    source_file: str = ""


@dataclass(frozen=True)
class Classes:
    """The classes of a class path and its JDK, by names such as java/util/Map$Entry."""

    requests: IO[bytes]
    answers: IO[bytes]
    output: Capture

    def read(self, name: str, depth: Depth) -> ClassFacts | None:
        """Return a class, if there is one of that name."""
        with suppress(BrokenPipeError):  # A reader that has died gives no answer.
            self.requests.write(f"{depth} {name}\n".encode(errors="replace"))
        if not (answer := self.answers.readline()):
            raise FailureError("bytecode", self.output.ends().decode(errors="replace")[:1000])
        facts: ClassFacts | None = msgspec.json.decode(answer, type=ClassFacts | None)
        return facts


@dataclass(frozen=True)
class BytecodeReader:
    """The compiled tool, in a folder that has ASM's jars too."""

    folder: Path

    @property
    def own_classpath(self) -> str:
        """The class path of the tool itself."""
        return os.pathsep.join(map(str, (self.folder, *sorted(self.folder.glob("*.jar")))))

    @contextmanager
    def classes(self, jdk: Jdk, classpath: str) -> Iterator[Classes]:
        """Lend the classes of a class path, which a JVM reads as they are asked for."""
        with ExitStack() as stack:
            with ExitStack() as child_pipes:
                its_requests, requests = os.pipe()
                answers, its_answers = os.pipe()
                pipes = (its_requests, its_answers)
                for pipe in pipes:
                    child_pipes.callback(os.close, pipe)
                request_stream = stack.enter_context(os.fdopen(requests, "wb", 0))
                answer_stream = stack.enter_context(os.fdopen(answers, "rb"))
                output = stack.enter_context(Capture())
                argv = [str(jdk.tool("java")), "-XX:TieredStopAtLevel=1", "-cp", self.own_classpath, "ClassFacts"]
                argv += [classpath, *(f"/dev/fd/{pipe}" for pipe in pipes)]
                stack.enter_context(Child(argv, stdout=output.fileno(), pass_fds=pipes))
            yield Classes(request_stream, answer_stream, output)
