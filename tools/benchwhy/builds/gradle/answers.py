"""What the init scripts tell of the benchmarks that Gradle has built."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from benchwhy.builds import java_command
from benchwhy.builds.java_command import JavaCommand
from benchwhy.builds.job import Output
from benchwhy.config import quantities


class Command(Struct):
    """A JavaExec task that starts JMH. It has no `main` class if it runs a jar."""

    task: str
    flags: list[str]
    main: str
    arguments: list[str]
    env: dict[str, str]
    workdir: str

    def applied(self, output: Output, tree: Path) -> Output:
        """Return an output that is run as this task would run it."""
        # JMH's runnable jars take its options.
        main = "benchmarks.jar" if self.main in {"", "-jar"} else self.main
        flags, options = JavaCommand(java_command.parse(self.flags).flags, main, self.arguments).jmh_settings()
        folder = Path(self.workdir)
        workdir = folder if folder.is_dir() and folder.resolve().is_relative_to(tree) else output.workdir
        return replace(output, origin=self.task, flags=flags, options=options, env=self.env, workdir=workdir)


class Answer(Struct):
    """One class path of a module, with a plugin's settings or with the `commands` that would run it.

    `files` are those that the build names as dependencies. If it is `volatile`, a new build may get others.
    """

    module: str
    classpath: list[str]
    own: list[str]
    workdir: str
    volatile: bool = False
    files: list[str] = []
    origin: str = ""
    flags: dict[str, list[str]] = {}
    options: list[str] = []
    env: dict[str, str] = {}
    commands: list[Command] = []

    def output(self, tree: Path) -> Output:
        """Return what was built, and how the build would run it."""
        entries, own = (list(filter(Path.exists, map(Path, names))) for names in (self.classpath, self.own))
        flags = {name: quantities.jvm_flags(texts) for name, texts in self.flags.items()}
        built = Output(entries, Path(self.workdir), self.module, own, flags, self.options, self.env, origin=self.origin)
        return _agreed([command.applied(built, tree) for command in self.commands], built) if self.commands else built


def _agreed(outputs: Sequence[Output], built: Output) -> Output:
    """Return the settings that several ways of running one class path have in common."""
    first = outputs[0]
    flags = {
        kind: [flag for flag in of_kind if all(flag in each.flags.get(kind, ()) for each in outputs)]
        for kind, of_kind in first.flags.items()
    }
    options = set.intersection(*(set(_pairs(each.options)) for each in outputs))
    return replace(
        built,
        origin=", ".join(each.origin for each in outputs),
        flags=flags,
        options=[word for option in _pairs(first.options) if option in options for word in option],
        env={name: value for name, value in first.env.items() if all(each.env.get(name) == value for each in outputs)},
        workdir=first.workdir if all(each.workdir == first.workdir for each in outputs) else built.workdir,
    )


def _pairs(options: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip(options[::2], options[1::2], strict=True))
