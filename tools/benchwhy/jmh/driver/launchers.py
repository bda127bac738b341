"""The settings that a project's code gives JMH with an OptionsBuilder. java/launchers/ is the other end."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from benchwhy.jmh.build import source_scan
from benchwhy.jmh.build.builder import ModuleBuild
from benchwhy.jvm import classpath
from benchwhy.system import cache, processes
from benchwhy.system.jdk import Jdk
from benchwhy.text.translation import translate

_SOURCES = sorted(Path(__file__).with_name("java").glob("launchers/*.java"))
_LONGEST_SECONDS = 300
# The verifier would load classes that the guard refuses, for code that never runs.
_JAVA_FLAGS = ("-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")
# The builder's methods that change what is measured, each with JMH's option.
_OPTIONS = {
    "jvmArgs": "-jvmArgs",
    "jvmArgsAppend": "-jvmArgsAppend",
    "jvmArgsPrepend": "-jvmArgsPrepend",
    "param": "-p",
    "mode": "-bm",
    "threads": "-t",
}
_CALL = re.compile(rf'\.\s*({"|".join(_OPTIONS)})\s*\(((?:"(?:\\.|[^"\\])*"|[^()"]|\([^()]*\))*)\)')
_ITERATIONS = re.compile(r"\.\s*(warmup|measurement|operationsPerInvocation|shouldDoGC)")
_ARGUMENT = re.compile(r'(?:"(?:\\.|[^"\\])*"|\([^()]*\)|[^,"(])+')
_LITERAL = re.compile(r'"((?:\\.|[^"\\])*)"|(?:Mode\.)(\w+)|(\d+)')


class Answer(msgspec.Struct, frozen=True):
    """What a launcher would run. `classes` has its class, and then any superclasses that had a part in that."""

    classes: list[str]
    benchmarks: list[str]
    flags: dict[str, list[str]]
    params: dict[str, list[str]]
    options: list[str]

    @property
    def words(self) -> list[str]:
        """All that it sets, as JMH's command line has it."""
        flags = [word for kind, flags in self.flags.items() for word in (f"-{kind}", " ".join(flags))]
        params = [word for name, values in self.params.items() for word in ("-p", f"{name}={','.join(values)}")]
        return [*flags, *params, *self.options]


@dataclass(frozen=True)
class Launchers:
    """The answer that holds for each benchmark, and the options of each launcher that was not followed."""

    by_benchmark: dict[str, Answer] = field(default_factory=dict)
    not_followed: dict[str, list[str]] = field(default_factory=dict)


def ask(build: ModuleBuild, jdk: Jdk, driver_classpath: str, java_flags: list[str]) -> Launchers:
    """Return what a module's launchers set. They are asked once for each build and JDK."""
    if build.tree is None or not build.settings.launchers:
        return Launchers()

    def ask_into(folder: Path) -> None:
        written = dict(_in_sources(build))
        (folder / "written").write_bytes(msgspec.json.encode(written))
        answers = _answers(list(written), jdk, driver_classpath, java_flags, build.workdir) if written else b""
        (folder / "answers").write_bytes(answers)

    name = cache.fingerprint([source.read_bytes() for source in _SOURCES], jdk, build.module.folder)
    folder = cache.get_or_make(build.entry / f"launchers-{name}", ask_into)
    written = msgspec.json.decode((folder / "written").read_bytes(), type=dict[str, list[str]])
    return chosen(msgspec.json.Decoder(Answer).decode_lines((folder / "answers").read_bytes()), written)


def _answers(names: list[str], jdk: Jdk, driver_classpath: str, java_flags: list[str], workdir: Path) -> bytes:
    """Ask launchers in an empty folder, and return a line for each answer as it would be in `workdir`."""
    with cache.scratch() as classes, cache.scratch() as empty:
        jdk.compile_tool(translate("the stand-in for JMH's runner"), _SOURCES, driver_classpath, classes)
        (file := classes / "answers").touch()
        main = ["-cp", f"{classes}{os.pathsep}{driver_classpath}", "org.openjdk.jmh.runner.BenchwhyLaunchers"]
        argv = [str(jdk.tool("java")), *java_flags, *_JAVA_FLAGS, *main, str(file), *names]
        processes.capture(argv, cwd=empty, seconds=_LONGEST_SECONDS)
        old, new = (json.dumps(str(path.resolve()))[1:-1].encode() for path in (empty, workdir))
        return file.read_bytes().replace(old, new)


def written_options(source: str) -> list[str]:
    """Return the options that a launcher's source shows. What it computes is an ellipsis."""
    words = []
    for method, arguments in _CALL.findall(source):
        literals = (_LITERAL.fullmatch(argument.strip()) for argument in _ARGUMENT.findall(arguments))
        values = [match[match.lastindex or 0] if match else "…" for match in literals]
        if values:
            words += [
                _OPTIONS[method],
                f"{values[0]}={','.join(values[1:])}" if method == "param" else " ".join(values),
            ]
    return words


def _in_sources(build: ModuleBuild) -> Iterator[tuple[str, list[str]]]:
    """Yield each class whose source sets some of JMH's options, with those that it shows."""
    sources = {}
    for file in source_scan.source_files(build.project / build.module.folder):
        if b"OptionsBuilder" in (data := file.read_bytes()):
            text = source_scan.without_comments(data.decode(errors="replace"))
            if _CALL.search(text) or _ITERATIONS.search(text):
                sources[source_scan.package_of(text) + file.stem] = text
    names = classpath.names([build.classpath[place] for place in build.module.own]) if sources else set()
    for name, text in sources.items():
        # Kotlin puts a file's own functions into a class of this name.
        built = (each for each in (f"{name}Kt", name) if f"{each.replace('.', '/')}.class" in names)
        if found := next(built, None):
            yield found, written_options(text)


def for_flags(own: Launchers, head: Launchers) -> dict[str, Answer]:
    """Return the answers that give a side its flags.

    They are its own, except where a launcher answered on one side alone: there the sides must not differ for that.
    """
    kept = {name: each for name, each in own.by_benchmark.items() if head.not_followed.keys().isdisjoint(each.classes)}
    missing = {name: each for name, each in head.by_benchmark.items() if own.not_followed.keys() & each.classes}
    return missing | kept


def chosen(answers: list[Answer], written: Mapping[str, list[str]]) -> Launchers:
    """Give each benchmark the answer of its own class, or else that of the others, unless they disagree."""
    offered = defaultdict(list)
    for answer in answers:
        for benchmark in answer.benchmarks:
            offered[benchmark].append(answer)
    answered = {name for answer in answers for name in answer.classes}
    launchers = Launchers(
        not_followed={name: words for name, words in written.items() if words and name not in answered}
    )
    for benchmark, candidates in offered.items():
        closest = [each for each in candidates if benchmark.startswith(f"{each.classes[0]}.")] or candidates
        if all(each.words == closest[0].words for each in closest):
            launchers.by_benchmark[benchmark] = closest[0]
        else:
            launchers.not_followed.update((each.classes[0], each.words) for each in closest)
    return launchers
