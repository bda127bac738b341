"""What makes a function a benchwhy task: its help, and errors and signals turned into exit statuses."""

import errno
import inspect
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task

from benchwhy.model.errors import FailureError, Status, UserError
from benchwhy.system import interrupts, streams
from benchwhy.tasks.flags import GROUPS, HELP
from benchwhy.text import translation
from benchwhy.text.translation import translate

Body = Callable[..., Status | None]


class _Task(Task[Any]):
    def arg_opts(self, name: str, default: Any, taken_names: set[str]) -> dict[str, Any]:  # noqa: ANN401
        """Invoke repeats only a flag whose default is a list, which a function should not have."""
        repeatable = {"kind": list, "default": []} if isinstance(default, tuple) else {}
        return super().arg_opts(name, default, taken_names) | repeatable


def jmh_arguments(context: Context, line: str = "") -> list[str]:
    """Return the words of --jmh, and what follows `--`. Invoke's own copy of that has lost its quoting."""
    rest = sys.argv[sys.argv.index("--") + 1 :] if getattr(context, "remainder", "") and "--" in sys.argv else []
    try:
        return [*shlex.split(line), *rest]
    except ValueError as error:
        raise UserError("--jmh cannot be split into words: {error}.", error=error) from error


def task(name: str, **own_help: str) -> Callable[[Body], Task[Any]]:
    """Declare a task. Every flag is optional and long, since a positional would swallow `--help`."""

    def declare(body: Body) -> Task[Any]:
        first, *own = inspect.signature(body).parameters.values()
        groups = {each.name: each.annotation for each in own if each.annotation in GROUPS}
        parameters = [flag for each in own for flag in _flags_of(each)]
        flags = [flag.name for flag in parameters]

        @wraps(body)
        def guarded(context: Context, **given: object) -> None:
            language = str(given.get("lang", "en"))
            for parameter, group in groups.items():
                given[parameter] = group(**{flag: given.pop(flag) for flag in group._fields if flag in given})
            with streams.guarded():
                status = _status_of(lambda: body(context, **given), language, dry=context.config.run.dry)
            if status:
                raise Exit(code=int(status))

        guarded.__signature__ = inspect.Signature([first, *parameters])  # type: ignore[attr-defined]
        return _Task(
            guarded,
            name=name,
            positional=[],
            optional=[flag for flag in flags if flag == "resume"],
            auto_shortflags=False,
            help={flag: own_help.get(flag) or HELP[flag] for flag in flags},
        )

    return declare


def _flags_of(parameter: inspect.Parameter) -> list[inspect.Parameter]:
    if parameter.annotation not in GROUPS:
        return [parameter]
    defaults = parameter.annotation._field_defaults
    return [inspect.Parameter(name, parameter.kind, default=default) for name, default in defaults.items()]


def _status_of(work: Callable[[], Status | None], language: str, *, dry: bool) -> Status | None:
    # Invoke turns this off, and scipy would be compiled again on every run.
    sys.dont_write_bytecode = False
    try:
        translation.use_language(language)
        if sys.platform == "win32":
            raise UserError("benchwhy runs on Linux and macOS. On Windows, use WSL.")
        if dry:
            raise UserError("benchwhy's tasks have no dry run. `list` shows what would be measured.")
        with interrupts.as_keyboard_interrupt():
            return work()
    except UserError as error:
        return _complain(translation.translated(error), Status.BAD_INPUT)
    except FailureError as error:
        from benchwhy.text.messages import Messages

        return _complain(Messages().failure(error.failure), Status.FAILED)
    except OSError as error:
        return _complain(_describe(error), Status.BAD_INPUT)
    except MemoryError:
        return _complain(translate("it ran out of memory. Give it more, or give it smaller inputs."), Status.BAD_INPUT)
    except UnicodeEncodeError as error:
        text = ascii(error.object[error.start : error.end])
        return _complain(
            translate(
                "{text} cannot be written in {encoding}. Set LC_ALL=C.UTF-8.", text=text, encoding=error.encoding
            ),
            Status.BAD_INPUT,
        )
    except KeyboardInterrupt:
        return _complain(translate("interrupted."), Status.INTERRUPTED)


def _describe(error: OSError) -> str:
    """Return what the system refused, with advice for a full or read-only disk."""
    refusal = f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
    if error.errno in {errno.ENOSPC, errno.EDQUOT}:
        return translate("{refusal} Make room, as with `benchwhy cache --clear`, and use --resume.", refusal=refusal)
    if error.errno in {errno.EROFS, errno.EACCES}:
        return translate("{refusal} --output and BENCHWHY_CACHE choose where benchwhy writes.", refusal=refusal)
    return refusal


def _complain(message: str, status: Status) -> Status:
    from benchwhy.system import secrets

    with suppress(OSError):  # The terminal may have hung up.
        print(f"benchwhy: {streams.printable(secrets.redact(message))}", file=sys.stderr)
    return status
