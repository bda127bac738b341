"""The command in the settings, with a {name} for each value that is put in."""

import re
import shlex
from collections.abc import Collection, Mapping

from benchwhy.config.settings import HarnessSettings
from benchwhy.model.errors import UserError
from benchwhy.text.translation import suggest

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "<", "2>&1", "&"}


def words(settings: HarnessSettings, known: Collection[str] = ()) -> list[str]:
    """Return the command's words. No shell runs it, so a value stays one word whatever it holds."""
    try:
        argv = shlex.split(settings.command) if isinstance(settings.command, str) else settings.command
    except ValueError as error:
        raise UserError("harness.command in benchwhy.toml cannot be split into words: {error}.", error=error) from error
    if not argv:
        raise UserError("Set command under [harness] in benchwhy.toml to the program that runs the benchmarks.")
    if isinstance(settings.command, str) and (operators := _SHELL_OPERATORS.intersection(argv)):
        raise UserError(
            "harness.command runs without a shell, so it cannot have {operator}. Use a script.", operator=min(operators)
        )
    if unknown := [name for word in argv for name in _PLACEHOLDER.findall(word) if name not in known]:
        raise UserError(
            "harness.command has {{{name}}}, which is no parameter. {hint}",
            name=unknown[0],
            hint=suggest(unknown[0], known),
        )
    return argv


def filled(text: str, values: Mapping[str, str]) -> str:
    """Replace each known placeholder with its value."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)
