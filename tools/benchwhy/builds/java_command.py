"""A command line of `java` from a build file, and what it tells JMH."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchwhy.builds.modules import NAMED_FOR_BENCHMARKS
from benchwhy.config import jmh_options, quantities
from benchwhy.jvm.classpath import SOURCE_ENDINGS

_JMH_MAIN = "org.openjdk.jmh.Main"
_STARTS_JMH = re.compile(rb"org\.openjdk\.jmh\.(Main|runner\.(Runner|\*|_|\{))")
_CLASS_NAME = re.compile(r"[\w.$]+")
_UNKNOWN_PROPERTY = re.compile(r"[$@]\{")
# The flags whose value may be the next word.
_WITH_VALUE = re.compile(r"-cp|-classpath|-p|--(class-path|.*module-path|add-\w+|.*-modules?|enable-native-access)")
# Benchmarks run on a class path that benchwhy gives them, where the project's own modules do not exist.
_LEFT_OUT = re.compile(
    r"(-cp|-classpath|-p|--class-path|--module-path|--patch-module|--add-reads)=|-jar$|-m$|--module$"
    r"|--add-modules=(?!java\.|jdk\.|ALL-)"
)
# Which benchmarks run, and how many forks, is for benchwhy to say.
_NOT_TAKEN = {"-e", "-f"}


class JavaCommand(NamedTuple):
    """The JVM's flags, the main class or jar, and the program's arguments."""

    flags: list[str]
    main: str
    arguments: list[str]

    def starts_jmh(self, module: Path) -> bool:
        """Tell whether it runs JMH's main class, a jar of benchmarks, or a class of a module that starts JMH."""
        if self._takes_jmh_options or not _CLASS_NAME.fullmatch(self.main):
            return self._takes_jmh_options
        name = self.main.rpartition(".")[2].removesuffix("Kt")
        return any(_STARTS_JMH.search(source) for source in sources(module, name))

    @property
    def _takes_jmh_options(self) -> bool:
        is_benchmark_jar = self.main.endswith(".jar") and NAMED_FOR_BENCHMARKS.search(Path(self.main).name)
        return self.main.endswith(_JMH_MAIN) or (bool(is_benchmark_jar) and "generator" not in self.main)

    def jmh_settings(self) -> tuple[dict[str, list[str]], list[str]]:
        """Return the forks' flags by their kind, and those of JMH's other options that benchwhy can honour."""
        flags = {"inherited": self.flags} if self.flags else {}
        options = []
        words = [part for word in self.arguments for part in (word.split("=", 1) if word[:4] == "-jvm" else [word])]
        for option, value in pairwise(words) if self._takes_jmh_options else ():
            if option.startswith("-jvmArgs"):
                flags.setdefault(option[1:], []).extend(parse(quantities.jvm_flags([value])).flags)
            elif option.startswith("-") and option not in _NOT_TAKEN and not _UNKNOWN_PROPERTY.search(value):
                options += [option, value]
        return flags, jmh_options.honoured(options)


def parse(words: Sequence[str]) -> JavaCommand:
    """Read the words after `java`. Each flag becomes one word, and one with an unknown property is left out."""
    flags: list[str] = []
    remaining = iter(words)
    for word in remaining:
        flag = f"{word}={next(remaining, '')}" if _WITH_VALUE.fullmatch(word) else word
        if not flag or _UNKNOWN_PROPERTY.search(flag) or _LEFT_OUT.match(flag):
            continue
        if not flag.startswith(("-", "@")):
            return JavaCommand(flags, flag, list(remaining))
        flags.append(flag)
    return JavaCommand(flags, "", [])


def is_started_by_a_test(module: Path) -> bool:
    """Tell whether a module has a unit test that starts JMH."""
    return any(b"@Test" in source and _STARTS_JMH.search(source) for source in sources(module, "*"))


def sources(module: Path, name: str) -> Iterator[bytes]:
    """Yield a module's source files whose names match a pattern."""
    files = (file for file in module.glob(f"src/**/{name}.*") if file.suffix in SOURCE_ENDINGS)
    return (file.read_bytes() for file in files if file.is_file())
