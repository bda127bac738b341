"""The command in the settings, with a {name} for each value that is put in."""

import re
import shlex
from collections.abc import Collection, Mapping

from benchwhy.config.settings import HarnessSettings
from benchwhy.model.errors import UserError
from benchwhy.text.translation import suggest

_PLACE = re.compile(r"(?<!\$)\{(\w+)\}")
_SHELL = {"&&", "||", "|", ";", ">", ">>", "<", "2>&1", "&"}


def words(settings: HarnessSettings, known: Collection[str] = ()) -> list[str]:
    """Return the command's words. No shell runs it, so a value stays one word whatever it holds."""
    try:
        found = shlex.split(settings.command) if isinstance(settings.command, str) else settings.command
    except ValueError as error:
        raise UserError("harness.command in benchwhy.toml cannot be split into words: {error}.", error=error) from error
    if not found:
        raise UserError("Set command under [harness] in benchwhy.toml to the program that runs the benchmarks.")
    if isinstance(settings.command, str) and (operators := _SHELL.intersection(found)):
        raise UserError(
            "harness.command runs without a shell, so it cannot have {operators}. Use a script.",
            operators=min(operators),
        )
    if unknown := [name for word in found for name in _PLACE.findall(word) if name not in known]:
        raise UserError(
            "harness.command has {{{unknown}}}, which is no parameter. {hint}",
            unknown=unknown[0],
            hint=suggest(unknown[0], known),
        )
    return found


def filled(text: str, values: Mapping[str, str]) -> str:
    """Put the values in."""
    return _PLACE.sub(lambda found: values.get(found[1], found[0]), text)
