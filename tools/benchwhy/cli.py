"""The `benchwhy` command."""

import atexit
import gc
import inspect
import re
import sys
from itertools import pairwise

from invoke.config import Config
from invoke.exceptions import Exit, ParseError
from invoke.parser.argument import Argument
from invoke.program import Program

from benchwhy.model.errors import Status
from benchwhy.system import streams
from benchwhy.tasks import ns
from benchwhy.tasks.flags import HELP
from benchwhy.text.translation import LANGUAGES, suggest, translate, use_language


class _Config(Config):
    """Keeps the settings of the user's own Invoke out of this command."""

    prefix = "benchwhy_invoke"


class _Program(Program):
    """Invoke with benchwhy's help, and status 2 for a mistyped command."""

    def print_help(self) -> None:
        print("Usage: benchwhy TASK [--flags] [-- JMH options]\n\nDid this change make it slower, and why?\n")
        self.list_tasks()
        print("`benchwhy TASK --help` lists a task's flags.")

    def print_task_help(self, name: str) -> None:
        print(f"Usage: benchwhy {name} [--flags]\n\n{inspect.getdoc(ns[name])}\n")
        rows = {}
        for spelling, flag in _flags_of(name).items():
            placeholder, _, text = str(flag.help).partition(": ") if flag.takes_value else ("", "", flag.help)
            rows[flag.name] = f"{spelling} {placeholder}", text
        width = max(len(usage) for usage, _ in rows.values())
        for heading, section in HELP.items():
            if shown := [(rows[flag][0].ljust(width), rows[flag][1]) for flag in section if flag in rows]:
                print(f"{heading}:")
                self.print_columns(shown)

    def print_version(self) -> None:
        from importlib import metadata  # noqa: PLC0415 - It would slow down --help.

        print(f"benchwhy {metadata.version('benchwhy')}")

    def parse_core(self, argv: list[str] | None) -> None:
        try:
            super().parse_core(argv)
        except ParseError as error:
            raise _bad_input(self._describe(error)) from error

    def parse_tasks(self) -> None:
        flags = self._task_flags()
        switches = {name for name, flag in flags.items() if flag.optional or not flag.takes_value}
        # Invoke would take JMH's -f, -w, -r, -e and -p for options of its own.
        for previous, word in pairwise(_own_words()):
            if re.fullmatch(r"-(?!h$|V$)[a-zA-Z]+", word) and (previous in switches or previous not in flags):
                raise _bad_input(translate("{word} is not one of its flags. JMH's options go after `--`.", word=word))
        # Invoke would accept a repeatable flag that has no value.
        if (last := _own_words()[-1]) in flags.keys() - switches and _own_words()[-2] not in flags.keys() - switches:
            raise _bad_input(translate("--{flag} needs a value.", flag=last[2:]))
        try:
            super().parse_tasks()
        except ParseError as error:
            raise _bad_input(self._describe(error)) from error

    def _task_flags(self) -> dict[str, Argument]:
        """Return the flags of the task that the command line names."""
        return next((_flags_of(word) for word in self.argv if word in ns.task_names), {})

    def _describe(self, error: ParseError) -> str:
        """Return Invoke's error in benchwhy's words. Invoke gives its facts only as text."""
        if match := re.fullmatch(r"Flag <Argument: ([\w-]+).* needed value and was not given one!", str(error)):
            return translate("--{flag} needs a value.", flag=match[1].replace("_", "-"))
        if match := re.fullmatch(r"(.*) is ambiguous when given after an optional-value flag", str(error)):
            return translate("{word} is ambiguous when given after an optional-value flag", word=match[1])
        if not (match := re.fullmatch(r"No idea what '(.*)' is!", str(error))):
            return str(error)
        word = match[1].partition("=")[0]
        if flags := self._task_flags():
            # Invoke takes the second value of a flag for a word by itself.
            names = [each.partition("=")[0] for each in _own_words()]
            for name, flag in flags.items():
                if flag.kind is not list and flag.takes_value and names.count(name) > 1:
                    return translate("{flag} may be given only once.", flag=name)
            return translate("'{word}' is not a flag of this task. {hint}", word=word, hint=suggest(word, flags))
        return translate("'{word}' is not a task. {hint}", word=word, hint=suggest(word, ns.task_names))


def main() -> None:
    """Run the task that the command line names."""
    # Python's last collections would walk all that numpy and scipy made, for a quarter of a short task's time.
    atexit.register(gc.freeze)
    # A command line that Invoke cannot parse is refused in its language too.
    spellings = {*_own_words(), *map("=".join, pairwise(_own_words()))}
    use_language(next((language for language in LANGUAGES if f"--lang={language}" in spellings), "en"))
    with streams.guarded():
        _Program(namespace=ns, name="benchwhy", binary="benchwhy", config_class=_Config).run(sys.argv)


def _own_words() -> list[str]:
    """Return the command line without JMH's options."""
    return sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv


def _flags_of(task: str) -> dict[str, Argument]:
    return {f"--{flag.name.replace('_', '-')}": flag for flag in ns[task].get_arguments()}


def _bad_input(message: str) -> Exit:
    return Exit(f"benchwhy: {message}", Status.BAD_INPUT)
