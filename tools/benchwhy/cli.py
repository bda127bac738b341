"""The `benchwhy` command."""

import atexit
import gc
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
from benchwhy.text.translation import suggest


class _Config(Config):
    """Keeps the settings of the user's own Invoke out of this command."""

    prefix = "benchwhy_invoke"


class _Program(Program):
    """Invoke's help without its own options, and status 2 for a mistyped command."""

    def print_help(self) -> None:
        print("Usage: benchwhy TASK [--flags] [-- JMH options]\n\nDid this change make it slower, and why?\n")
        self.list_tasks()
        print("`benchwhy TASK --help` lists a task's flags.")

    def print_version(self) -> None:
        from importlib import metadata  # noqa: PLC0415 - It would slow down --help.

        print(f"benchwhy {metadata.version('benchwhy')}")

    def parse_core(self, argv: list[str] | None) -> None:
        try:
            super().parse_core(argv)
        except ParseError as error:
            raise self._mistyped(error) from error

    def parse_tasks(self) -> None:
        own = self.argv[: self.argv.index("--")] if "--" in self.argv else self.argv
        flags = self._flags()
        switches = {name for name, flag in flags.items() if flag.optional or not flag.takes_value}
        # Invoke would take JMH's -f, -w, -r, -e and -p for options of its own.
        for before, word in pairwise(own):
            if re.fullmatch(r"-(?!h$|V$)[a-zA-Z]+", word) and (before in switches or before not in flags):
                raise Exit(f"benchwhy: {word} is not one of its flags. JMH's options go after `--`.", Status.BAD_INPUT)
        try:
            super().parse_tasks()
        except ParseError as error:
            raise self._mistyped(error) from error

    def _flags(self) -> dict[str, Argument]:
        """Return the flags of the task that the command line names."""
        named = next((ns[name] for name in self.argv if name in ns.task_names), None)
        flags = named.get_arguments(ignore_unknown_help=True) if named else []
        return {f"--{flag.name.replace('_', '-')}": flag for flag in flags}

    def _mistyped(self, error: ParseError) -> Exit:
        word = re.fullmatch(r"No idea what '(.*)' is!", str(error))
        if word is None:
            return Exit(f"benchwhy: {error}", Status.BAD_INPUT)
        flags, typed = self._flags(), word[1].partition("=")[0]
        return Exit(
            f"benchwhy: '{typed}' is not a {'flag of this task' if flags else 'task'}. "
            f"{suggest(typed, flags or ns.task_names)}",
            Status.BAD_INPUT,
        )


def main() -> None:
    """Run the task that the command line names."""
    # Python's last collections would walk all that numpy and scipy made, for a quarter of a short task's time.
    atexit.register(gc.freeze)
    with streams.guarded():
        _Program(namespace=ns, name="benchwhy", binary="benchwhy", config_class=_Config).run(sys.argv)
