"""How a module's Maven plugins start JMH: which executions run benchmarks, and with which flags."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy.builds import java_command
from benchwhy.builds.java_command import JavaCommand
from benchwhy.builds.maven.pom import Element, find, name_of, text, texts
from benchwhy.builds.modules import NAMED_FOR_BENCHMARKS

_EXEC = "exec-maven-plugin"
_TEST_PLUGINS = ("maven-surefire-plugin", "maven-failsafe-plugin")
_FORK_FLAGS = ("jvmArgs", "jvmArgsPrepend", "jvmArgsAppend")
# In these phases the classes are all compiled.
_LATE_PHASES = {"prepare-package", "package"}
_PROPERTY = re.compile(r"[$@]\{(.+?)\}")
_NESTED_PROPERTIES = 4
# These flags of the tests would only distort a benchmark.
_FOR_TESTS_ALONE = re.compile(
    r"-(ea|esa|enable(system)?assertions|verbose|Xint|Xcheck|Xlog|Xshare|Xverify|noverify|XX:[+-]?(Tiered|Print))"
)
_AGENTS = ("-javaagent", "-agent")


@dataclass(frozen=True)
class Start:
    """One way of starting JMH. `origin` names the plugin, and the rest is as in a build's Output."""

    origin: str = ""
    flags: dict[str, list[str]] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Setup:
    """A plugin with one of its executions, or by itself, and the properties that its settings may use."""

    plugin: Element
    execution: Element
    properties: Mapping[str, str]

    @property
    def name(self) -> str:
        return text(self.plugin, "artifactId")

    def elements(self, path: str) -> list[Element]:
        return find(self.execution, f"configuration/{path}") or find(self.plugin, f"configuration/{path}")

    def value(self, written: str | None) -> str:
        value = (written or "").strip()
        for _ in range(_NESTED_PROPERTIES):
            value = _PROPERTY.sub(lambda match: self.properties.get(match[1], match[0]), value)
        return value

    def setting(self, name: str, of_property: str = "") -> str:
        written = (element.text for element in self.elements(name))
        return self.value(next(written, self.properties.get(of_property)))

    def commands(self) -> Iterator[JavaCommand]:
        """Yield the Java programs that it runs."""
        if self.name == _EXEC:
            # An element without text stands for the class path.
            listed = [self.value(each.text) for each in self.elements("arguments/*")]
            words = _split(self.setting("commandlineArgs", "exec.args")) or listed
            if main := self.setting("mainClass", "exec.mainClass"):
                yield JavaCommand([], main, words)
            yield java_command.parse(words)
        for task in self.elements("/java"):
            properties = [f"-D{each.get('key')}={each.get('value', '')}" for each in find(task, "sysproperty")]
            flags = [*self._of_ant(task, "jvmarg"), *map(self.value, properties)]
            main = self.value(task.get("classname") or task.get("jar"))
            yield java_command.parse([*flags, main, *self._of_ant(task, "arg")])

    def _of_ant(self, task: Element, name: str) -> Iterator[str]:
        for each in find(task, name):
            yield from _split(self.value(each.get("line"))) or [self.value(each.get("value"))]


def runs_benchmarks(plugin: Element, execution: Element, folder: Path) -> bool:
    """Tell whether an execution of a module's effective POM may run benchmarks, and makes nothing that they need."""
    setup = _Setup(plugin, execution, {})
    goals = texts(execution, "goals/goal")
    if "jmh" in setup.name:
        return not any("generat" in goal.lower() for goal in goals)
    if setup.name in _TEST_PLUGINS:  # A POM's own setting wins over -DskipTests.
        return setup.setting("skipTests") not in {"", "true"}
    if any(command.starts_jmh(folder) for command in setup.commands()):
        return True
    phase = text(execution, "phase")
    programs = [setup.setting("executable"), *(command.main for command in setup.commands())]
    is_named = any(NAMED_FOR_BENCHMARKS.search(Path(program).name) for program in programs)
    return setup.name == _EXEC and (phase == "test" or (phase in _LATE_PHASES and is_named))


def of(parts: Sequence[Element], properties: Mapping[str, str], folder: Path, *, is_among_tests: bool) -> Start:
    """Return the first way in which a module starts JMH. `parts` are its effective POM, and then its profiles."""
    setups = [setup for part in parts for setup in _setups(part, properties)]
    direct = (start for setup in setups for start in _direct_starts(setup, folder))
    return next(direct, None) or _start_by_tests(parts[0], properties, folder, is_among_tests=is_among_tests)


def _setups(part: Element, properties: Mapping[str, str]) -> Iterator[_Setup]:
    own = {name_of(each): each.text or "" for each in find(part, "properties/*") if name_of(part) == "profile"}
    for plugin in (*find(part, "build/plugins/plugin"), *find(part, "build/pluginManagement/plugins/plugin")):
        for execution in (*find(plugin, "executions/execution"), plugin):
            yield _Setup(plugin, execution, {**properties, **own})


def _direct_starts(setup: _Setup, folder: Path) -> Iterator[Start]:
    for command in setup.commands():
        if command.starts_jmh(folder):
            variables = {name_of(each): setup.value(each.text) for each in setup.elements("environmentVariables/*")}
            env = {name: value for name, value in variables.items() if not _PROPERTY.search(value)}
            flags, options = command.jmh_settings()
            yield Start(setup.name, flags, options, env)
    if "jmh" in setup.name:
        written = {name: [*setup.elements(name), *setup.elements(f"{name}/*")] for name in _FORK_FLAGS}
        words = {name: _split(" ".join(setup.value(each.text) for each in of)) for name, of in written.items()}
        if flags := {name: java_command.parse(each).flags for name, each in words.items() if each}:
            yield Start(setup.name, flags)


def _start_by_tests(model: Element, properties: Mapping[str, str], folder: Path, *, is_among_tests: bool) -> Start:
    """Return the flags of the tests' JVM, which JMH's forks inherit. They do not inherit its system properties."""
    is_launched = java_command.is_started_by_a_test(folder)
    for setup in _setups(model, properties) if is_launched or is_among_tests else ():
        if setup.name in _TEST_PLUGINS:
            flags = java_command.parse(_split(setup.setting("argLine", "argLine"))).flags
            flags = [flag for flag in flags if is_launched or not flag.startswith(_AGENTS)]
            kept = [flag for flag in flags if not _FOR_TESTS_ALONE.match(flag)]
            if kept:
                return Start(setup.name, {"inherited": kept})
    return Start()


def _split(line: str) -> list[str]:
    """Split a line as Maven's plugins do: at spaces outside quotes, with no escapes."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return list(words)
    except ValueError:
        return line.split()
